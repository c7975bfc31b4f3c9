#include "lab/backends/sim/checks/partition_checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/replication/replica_manager.h"

namespace brokerlab::sim {

bool is_stranded(const LeaderAndIsr& state, const BrokerList& replicas) {
  return !state.isr.empty() &&
         std::ranges::none_of(state.isr, [&](BrokerId id) { return contains(replicas, id); });
}

PartitionChecker::Replica& PartitionChecker::replica(BrokerId broker) {
  if (const auto found = replicas_.find(broker); found != replicas_.end()) return found->second;
  return replicas_.emplace(broker, Replica{{cluster_.machine(broker).drive, id_}}).first->second;
}

// This also applies to a replica outside the ISR. Its leader may be about to add it, because of a
// fetch that it made before the loss.
void PartitionChecker::before_disk_loss(BrokerId broker) {
  Replica& affected = replica(broker);
  affected.has_lost_data = true;
  const Offset end = affected.log.records().end();
  if (end > Offset{0}) affected.lost_up_to = std::max(affected.lost_up_to.value_or(end), end);
}

void PartitionChecker::note_unfencing(BrokerId broker) {
  if (!std::exchange(replica(broker).lost_up_to, std::nullopt)) return;
  if (contains(complete_replicas(), broker)) check_member(broker, retained_from_);
}

BrokerList PartitionChecker::complete_replicas() const {
  BrokerList complete = recorded_.isr;
  for (const BrokerId eligible : recorded_.elr) {
    if (!moved_away_.contains(eligible)) complete.push_back(eligible);
  }
  return complete;
}

void PartitionChecker::check_recorded(const LeaderAndIsr& state, bool unclean_allowed) {
  const LeaderAndIsr before = std::exchange(recorded_, state);
  if (!std::exchange(has_record_, true)) return;
  if (state.leader_epoch < before.leader_epoch ||
      (state.leader_epoch == before.leader_epoch && state.leader != before.leader)) {
    results_.fail(
        "one-leader",
        fmt::format("The record of {} goes from leader {} in epoch {} to leader {} in epoch {}.",
                    to_string(id_), before.leader, before.leader_epoch, state.leader,
                    state.leader_epoch));
  }
  if (state.leader_epoch != before.leader_epoch) led_since_.reset();
  if (state.leader != kNoBroker && !contains(before.isr, state.leader))
    check_election(before, unclean_allowed);
  std::erase_if(moved_away_, [&](BrokerId id) { return !contains(state.elr, id); });
  for (const BrokerId eligible : state.elr) {
    if (!contains(assigned_, eligible)) moved_away_.insert(eligible);
  }
  for (const BrokerId member : complete_replicas()) {
    if (!contains(before.isr, member)) check_member(member, retained_from_);
  }
}

// The new leader was not in the ISR. Only KRaft mode has good reasons for that.
void PartitionChecker::check_election(const LeaderAndIsr& before, bool unclean_allowed) {
  const BrokerId leader = recorded_.leader;
  if (contains(before.elr, leader)) {
    if (moved_away_.contains(leader)) excuse(LossCause::kMovedAwayButEligible);
    return;
  }
  // The record that lets a new replica join the ISR can also end its move, and elect it.
  if (cluster_.mode() == ClusterMode::kKraft && before.leader != kNoBroker &&
      !contains(assigned_, before.leader) && !recorded_.recovering) {
    return;
  }
  // The record that takes the last member out of the ELR can also elect the last known leader. That
  // one still has all that was committed, unless its disk has lost something.
  if (before.isr.empty() && before.elr.size() <= 1 && before.last_known_elr == BrokerList{leader}) {
    if (replica(leader).has_lost_data) excuse(LossCause::kLastKnownLeader);
    return;
  }
  if (!unclean_allowed) {
    results_.fail("clean-election",
                  fmt::format("Broker {} is elected to lead {}, but the ISR was {}.", leader,
                              to_string(id_), to_string(before.isr)));
  }
  excuse(LossCause::kUncleanElection);
}

void PartitionChecker::note_replicas(const BrokerList& replicas) {
  assigned_ = replicas;
  if (is_stranded(recorded_, replicas)) excuse(LossCause::kReplacedMove);
}

void PartitionChecker::check_drive(BrokerId broker) {
  Replica& changed = replica(broker);
  if (!changed.log.take_rewritten()) return;
  changed.checked_to = Offset{0};
  if (contains(complete_replicas(), broker)) check_member(broker, retained_from_);
}

// A leader that is elected again keeps the log ends that it knows of its followers. If another
// broker has led meanwhile, they may since have truncated, and it then commits records that they
// lack. Kafka: Replica.resetReplicaState.
void PartitionChecker::note_role(BrokerId broker, const Partition& partition) {
  Replica& own = replica(broker);
  if (std::exchange(own.role, partition.role_event()) == partition.role_event()) return;
  const auto led_in = std::exchange(
      own.led_in, partition.is_leader() ? std::optional(partition.leader_epoch()) : std::nullopt);
  if (!led_in || !own.led_in || *led_in >= *own.led_in) return;
  const bool has_missed_term =
      std::any_of(leaders_.upper_bound(*led_in), leaders_.lower_bound(*own.led_in),
                  [&](const auto& term) { return term.second != broker; });
  const bool overrates_follower =
      std::ranges::any_of(partition.leadership()->followers, [&](const Follower& follower) {
        const StoredRecords& held = replica(follower.id).log.records();
        return follower.log_end > Offset{0} &&
               (follower.log_end > held.end() ||
                !held.keeps(follower.log_end + -1, own.log.records()));
      });
  if (has_missed_term && overrates_follower) excuse(LossCause::kMissedTerm);
}

void PartitionChecker::check_replica(BrokerId broker, const Partition& partition) {
  Replica& own = replica(broker);
  const Log& log = partition.log();
  note_role(broker, partition);
  if (partition.is_leader()) {
    const BrokerId first = leaders_.try_emplace(partition.leader_epoch(), broker).first->second;
    if (first != broker) {
      results_.fail("one-leader", fmt::format("Brokers {} and {} both lead {} in epoch {}.", first,
                                              broker, to_string(id_), partition.leader_epoch()));
    }
    if (partition.leader_epoch() == recorded_.leader_epoch && !led_since_)
      led_since_ = cluster_.world().scheduler.now();
  }
  if (own.lost_up_to) {
    const bool has_recovered = own.log.records().end() >= *own.lost_up_to &&
                               !first_lacking(broker, retained_from_, committed_.end());
    if (has_recovered) own.lost_up_to.reset();
    if (!has_recovered && partition.is_leader()) {
      // A KRaft broker serves nobody until it has registered, and that ends its leadership. So it
      // needs no excuse, and the checks must not start again from its log.
      // But its own group coordinator writes, and may do so in the place of what was lost.
      const bool has_overwritten = recorded_.isr == BrokerList{broker} &&
                                   first_lacking(broker, retained_from_, log.high_watermark());
      if (cluster_.mode() == ClusterMode::kZooKeeper || has_overwritten)
        excuse(LossCause::kLostDisk);
      if (cluster_.mode() == ClusterMode::kKraft && excuse_) return;
    }
  }
  if (excuse_) return partition.is_leader() ? restart_checks_if_agreed(partition) : void();

  if (partition.is_leader()) retained_from_ = std::max(retained_from_, log.start());
  check_drive(broker);
  const Offset from = std::max(std::exchange(own.checked_to, log.high_watermark()), retained_from_);
  if (from >= log.high_watermark()) return;
  if (const auto offset = first_lacking(broker, from, log.high_watermark())) {
    report("replicas-agree", fmt::format("The high watermark of {} on broker {} is {}, but it "
                                         "lacks what was committed at offset {}.",
                                         to_string(id_), broker, log.high_watermark(), *offset));
  } else if (partition.is_leader()) {
    commit(broker, std::max(from, committed_.end()), log.high_watermark());
  } else if (log.high_watermark() > committed_.end()) {
    report(
        "replicas-agree",
        fmt::format("The high watermark of {} on follower {} is {}, but no leader's has passed {}.",
                    to_string(id_), broker, log.high_watermark(), committed_.end()));
  }
}

void PartitionChecker::commit(BrokerId leader, Offset from, Offset to) {
  const StoredRecords& held = replica(leader).log.records();
  for (Offset offset = from; offset < to; offset = after(offset)) {
    const StoredRecord* const record = held.at(offset);
    if (record == nullptr) continue;
    committed_.put(offset, *record);
    check_order(offset, *record);
  }
  committed_.extend_to(to);
  for (const BrokerId member : complete_replicas()) check_member(member, from);
}

// A broker forgets a producer once retention has taken all that it wrote.
void PartitionChecker::check_order(Offset offset, const StoredRecord& record) {
  // Markers and the offsets that a transaction commits have a producer id, but none of our ids.
  if (record.producer_id == kNoProducerId || record.id.run == 0) return;
  const auto [entry, is_first] = last_by_producer_.try_emplace(record.producer_id);
  const auto [last_offset, last_id] = std::exchange(entry->second, {offset, record.id});
  // A transactional id keeps its producer id from one run to another, and runs have no order.
  if (last_id.run != record.id.run) return;
  if (is_first || last_id < record.id || last_offset < retained_from_) return;
  report("once-in-order",
         fmt::format("{} has an idempotent producer's record {} at offset {}, after its record {} "
                     "at offset {}.",
                     to_string(id_), record.id.index, offset, last_id.index, last_offset));
}

std::optional<Offset> PartitionChecker::first_lacking(BrokerId broker, Offset from, Offset to) {
  const StoredRecords& held = replica(broker).log.records();
  for (Offset offset = from; offset < to; offset = after(offset)) {
    if (held.keeps(offset, committed_)) {
      if (offset >= held.start && held.at(offset) == nullptr) compacted_away_.insert(offset);
      continue;
    }
    // As in Kafka, a replica that has copied a compacted log takes an epoch to begin at the first
    // record that is left. If it becomes the leader, a follower keeps its own records before that.
    if (held.at(offset) == nullptr || !compacted_away_.contains(offset)) return offset;
  }
  return std::nullopt;
}

void PartitionChecker::check_member(BrokerId member, Offset from) {
  if (excuse_ || replica(member).lost_up_to) return;
  if (const auto offset = first_lacking(member, from, committed_.end())) {
    const bool is_in_isr = contains(recorded_.isr, member);
    report(is_in_isr ? "isr-complete" : "elr-complete",
           fmt::format("Broker {} is in the {} of {}, but lacks what was committed at offset {}.",
                       member, is_in_isr ? "ISR" : "ELR", to_string(id_), *offset));
  }
}

void PartitionChecker::check_told(const AnswerOrigin& answer, Offset offset,
                                  const lab::RecordId& id, std::string_view client) {
  if (excuse_) return told_while_excused_.emplace_back(offset, id), void();
  if (offset < retained_from_ || answer.asked_at <= restarted_at_) return;
  const StoredRecord* const record = committed_.at(offset);
  if (record != nullptr && record->id == id) return;
  report("nothing-taken-back",
         fmt::format(
             "Broker {} told a {} of a record at offset {} of {}, which is not committed there.",
             answer.broker, client, offset, to_string(id_)));
}

bool PartitionChecker::must_be_right(const AnswerOrigin& answer) const {
  return !excuse_ && !restarted_at_ && answer.broker == recorded_.leader && led_since_ &&
         *led_since_ < answer.asked_at;
}

void PartitionChecker::report(const char* invariant, const std::string& text) {
  if (!allowed_) return results_.fail(invariant, text);
  excuse(*allowed_);
}

void PartitionChecker::excuse(LossCause cause) {
  if (!excuse_) excuse_ = cause;
}

// A replica agrees if its log is a prefix of the leader's log, and its high watermark is no higher.
bool PartitionChecker::agrees_with(const Partition& leader, BrokerId broker) {
  if (!cluster_.is_broker(broker)) return true;
  const ReplicaManager* const manager = cluster_.replicas(broker);
  if (manager == nullptr) return false;
  const StoredRecords& held = replica(broker).log.records();
  const StoredRecords& wanted = replica(recorded_.leader).log.records();
  Offset end = held.end();
  if (const auto own = manager->partitions().find(id_); own != manager->partitions().end()) {
    const Log& log = own->second.log();
    if (log.high_watermark() > leader.log().high_watermark()) return false;
    if (own->second.leader_epoch() != leader.leader_epoch()) return false;
    end = log.end();
  }
  if (contains(maximal_isr(*leader.leadership()), broker) && end < wanted.end()) return false;
  // Compaction may have removed a record because of a later one, which was then truncated. So the
  // logs are compared in both directions.
  for (Offset offset = leader.log().start(); offset < end; offset = after(offset)) {
    if (!wanted.keeps(offset, held) || !held.keeps(offset, wanted)) return false;
  }
  return true;
}

void PartitionChecker::restart_checks_if_agreed(const Partition& leader) {
  if (leader.leader_epoch() != recorded_.leader_epoch ||
      leader.leadership()->isr != recorded_.isr ||
      leader.log().high_watermark() < leader.log().end() ||
      !std::ranges::all_of(cluster_.ids(), [&](BrokerId id) { return agrees_with(leader, id); })) {
    return;
  }
  retained_from_ = leader.log().start();
  count_losses();
  committed_ = replica(recorded_.leader).log.records();
  committed_.extend_to(leader.log().high_watermark());
  for (auto& [broker, each] : replicas_) {
    each.checked_to = Offset{0};
    each.lost_up_to.reset();
  }
  compacted_away_.clear();
  last_by_producer_.clear();
  told_while_excused_.clear();
  excuse_.reset();
  restarted_at_ = cluster_.world().scheduler.now();
}

void PartitionChecker::count_losses() {
  if (!excuse_ || recorded_.leader == kNoBroker) return;
  const StoredRecords& held = replica(recorded_.leader).log.records();
  const auto is_gone = [&](const auto& told) {
    const StoredRecord* const record = held.at(told.first);
    return told.first >= held.end() || (record != nullptr && record->id != told.second);
  };
  if (first_lacking(recorded_.leader, retained_from_, committed_.end()) ||
      std::ranges::any_of(told_while_excused_, is_gone)) {
    results_.losses.insert(*excuse_);
  }
}

}  // namespace brokerlab::sim
