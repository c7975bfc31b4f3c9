#include "lab/backends/sim/checks/quorum_checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"
#include "brokerd/raft/raft_client.h"
#include "brokerd/server/node.h"

namespace brokerlab::sim {
namespace {

std::size_t fingerprint_of(const raft::Batch& batch) {
  auto fingerprint = static_cast<std::size_t>(raw(batch.end));
  for (const std::string& value : batch.values)
    fingerprint = fingerprint * 31 + std::hash<std::string>()(value);
  return fingerprint;
}

bool are_same_images(const kraft::ClusterImage& one, const kraft::ClusterImage& other) {
  const auto summary = [](const auto& entry) {
    const kraft::Registration& broker = entry.second;
    return std::tie(broker.broker, broker.epoch, broker.incarnation, broker.is_fenced,
                    broker.is_shutting_down, broker.directories);
  };
  return one.metadata() == other.metadata() && one.features() == other.features() &&
         std::ranges::equal(one.registrations(), other.registrations(), {}, summary, summary);
}

}  // namespace

QuorumChecker::Member& QuorumChecker::member(BrokerId node) {
  return members_.try_emplace(node, *this, node, cluster_.machine(node).drive).first->second;
}

void QuorumChecker::listen_to(BrokerId node, raft::ReplicatedLog& log) {
  Member& started = member(node);
  started.unchecked.clear();
  started.image_checked_at = kNoOffset;
  log.add_listener(started);
}

void QuorumChecker::note_wipe(BrokerId node) {
  if (contains(cluster_.voters(), node)) wipes_[node] = {highest_epoch_, committed_end_};
}

// A process that has crashed runs on to the end of its task, but nobody sees what it does.
void QuorumChecker::Member::on_commit(const raft::Batch& batch) {
  const Host* const host = checker.cluster_.host(id);
  if (host == nullptr) return;
  if (host->loop.is_stalled()) return unchecked.push_back(batch);
  for (const raft::Batch& earlier : std::exchange(unchecked, {}))
    checker.check_told(*this, earlier);
  checker.check_told(*this, batch);
}

void QuorumChecker::check_told(Member& node, const raft::Batch& batch) {
  if (has_lost_metadata_) return;
  if (batch.base == committed_end_) return commit(node, batch);
  const auto known = committed_.find(batch.base);
  if (known != committed_.end() && known->second.fingerprint == fingerprint_of(batch)) return;
  report("metadata-kept", fmt::format("Node {} replays a metadata batch at offset {}, which is not "
                                      "what was committed there.",
                                      node.id, batch.base));
}

void QuorumChecker::commit(Member& node, const raft::Batch& batch) {
  check_written(node);
  const LeaderEpoch epoch = node.written.epoch_at(batch.base).value_or(kNoLeaderEpoch);
  committed_[batch.base] = {fingerprint_of(batch), epoch, cluster_.node(node.id)->raft()->epoch()};
  committed_end_ = batch.end;
  if (wipes_.empty() && epoch != kNoLeaderEpoch) check_safe(batch.base, epoch);

  check_own_epoch(node);

  std::vector<kraft::AppliedRecord> applied;
  if (!kraft::replay_batch(image_, batch, applied)) {
    return report("image-is-prefix",
                  fmt::format("The metadata batch at offset {} does not fit the batches before it.",
                              batch.base));
  }
  const auto is_no_op = [](const kraft::AppliedRecord& each) {
    return std::holds_alternative<kraft::record::NoOp>(each.record);
  };
  if (std::ranges::all_of(applied, is_no_op)) return;
  changed_end_ = batch.end;
  check_fencing(applied);
  on_commit_(applied);
}

// If all nodes lost power now, could a voter that lacks this record win the next election?
void QuorumChecker::check_safe(Offset offset, LeaderEpoch epoch) {
  const BrokerList& voters = cluster_.voters();
  for (const BrokerId voter : voters) member(voter).synced.refresh();
  for (const BrokerId voter : voters) {
    const MetadataCopy& copy = member(voter).synced;
    if (copy.holds(offset, epoch)) continue;
    const auto votes = std::ranges::count_if(
        voters, [&](BrokerId other) { return member(other).synced.recency() <= copy.recency(); });
    if (2 * votes <= std::ssize(voters)) continue;
    report("metadata-safe",
           fmt::format("The metadata at offset {} counts as committed, but controller {} has not "
                       "synced it, and could win an election.",
                       offset, voter));
  }
}

// Breaking this rule loses records only after several leaders in a row have failed at just the
// right moments. A random story seldom has that, so the rule itself is checked.
void QuorumChecker::check_own_epoch(Member& node) {
  const raft::RaftClient& raft = *cluster_.node(node.id)->raft();
  if (raft.leader() != node.id) return;
  const auto last = node.written.epoch_at(raft.high_watermark().value_or(Offset{0}) + -1);
  if (!last || raw(*last) == raw(raft.epoch())) return;
  report("metadata-safe",
         fmt::format("Controller {} commits records of epoch {}, before any of its own epoch {}.",
                     node.id, *last, raft.epoch()));
}

// If Kafka cancels a move of an offline partition, it puts the first replica into the empty ISR,
// fenced or not.
void QuorumChecker::check_fencing(const std::vector<kraft::AppliedRecord>& applied) {
  for (const kraft::AppliedRecord& record : applied) {
    if (!record.origin || record.origin->occasion != kraft::Occasion::kCancellation) continue;
    for (const kraft::PartitionDelta& delta : record.partitions) reverted_.insert(delta.after.id);
  }
  for (const PartitionImage* partition : image_.metadata().partitions()) {
    const LeaderAndIsr& state = *partition->state;
    if (state.leader != kNoBroker) reverted_.erase(partition->id);
    if (reverted_.contains(partition->id)) continue;
    BrokerList trusted = state.isr;
    if (state.leader != kNoBroker) trusted.push_back(state.leader);
    for (const BrokerId broker : trusted) {
      if (image_.metadata().brokers.contains(broker)) continue;
      results_.fail("fenced-is-out",
                    fmt::format("Broker {} is fenced, but it leads {} or is in its ISR.", broker,
                                to_string(partition->id)));
    }
  }
}

void QuorumChecker::check_node(BrokerId node) {
  Member& checked = member(node);
  if (cluster_.node(node) == nullptr || has_lost_metadata_) return;
  for (const raft::Batch& batch : std::exchange(checked.unchecked, {})) check_told(checked, batch);
  check_written(checked);
  check_image(checked);
}

// If batches with the same offset and epoch are the same, and follow the same epoch, then two logs
// that share one are the same up to there.
void QuorumChecker::check_written(Member& node) {
  if (!std::exchange(node.has_changed, false)) return;
  for (const raft::StoredBatch& stored : node.written.refresh()) {
    const Offset base = stored.batch.base;
    const Written own{fingerprint_of(stored.batch), node.written.epoch_at(base + -1)};
    Written& first =
        written_.try_emplace({LeaderEpoch{raw(stored.epoch)}, base}, own).first->second;
    if (!first.epoch_before) first.epoch_before = own.epoch_before;
    if (own.fingerprint == first.fingerprint &&
        (!own.epoch_before || own.epoch_before == first.epoch_before)) {
      continue;
    }
    report("logs-match", fmt::format("The metadata log of node {} has epoch {} at offset {}, as "
                                     "another's has, but the two are not the same up to there.",
                                     node.id, stored.epoch, base));
  }
}

// Each batch that a node replays has been checked. This also covers what a snapshot has given it.
void QuorumChecker::check_image(Member& node) {
  const Node& process = *cluster_.node(node.id);
  const kraft::MetadataLoader* const loader = process.loader();
  if (loader == nullptr) return;
  if (const auto wipe = wipes_.find(node.id); wipe != wipes_.end() &&
                                              loader->end() == committed_end_ &&
                                              committed_end_ > wipe->second.committed_end &&
                                              process.raft()->epoch() >= wipe->second.epoch) {
    wipes_.erase(wipe);
  }
  if (loader->end() < changed_end_ || node.image_checked_at == changed_end_) return;
  node.image_checked_at = changed_end_;
  if (loader->end() <= committed_end_ && are_same_images(loader->image(), image_)) return;
  report(
      "image-is-prefix",
      fmt::format("The image of node {} is not what the committed metadata below offset {} makes.",
                  node.id, loader->end()));
}

void QuorumChecker::check_event(const JournalEntry& entry) {
  const std::optional<BrokerId> node = broker_of_actor(entry.actor);
  if (!node || has_lost_metadata_) return;
  const EventDetails& what = entry.event.what;
  if (const auto candidacy = what.as<event::CandidacyStarted>()) {
    check_vote(*node, candidacy->controller_epoch, *node);
  } else if (const auto vote = what.as<event::VoteGranted>()) {
    check_vote(*node, vote->controller_epoch, vote->candidate);
  } else if (const auto election = what.as<event::ControllerElected>()) {
    check_winner(*node, election->controller_epoch);
  }
}

void QuorumChecker::check_vote(BrokerId voter, ControllerEpoch epoch, BrokerId candidate) {
  highest_epoch_ = std::max(highest_epoch_, epoch);
  if (wipes_.contains(voter) || cluster_.node(voter) == nullptr) return;
  const BrokerId first = votes_.try_emplace({voter, epoch}, candidate).first->second;
  if (first != candidate) {
    report("one-vote", fmt::format("Controller {} votes for both {} and {} in epoch {}.", voter,
                                   first, candidate, epoch));
  }
  const auto& files = cluster_.machine(voter).drive.files;
  const auto file = files.find(raft::path_in_log_folder("quorum-state"));
  const auto stored =
      file == files.end() ? std::nullopt : raft::parse_quorum_state(file->second->bytes);
  if (stored && (raw(stored->epoch) > raw(epoch) ||
                 (raw(stored->epoch) == raw(epoch) && stored->voted_for == candidate))) {
    return;
  }
  report("one-vote",
         fmt::format("Controller {} votes in epoch {}, and a crash would make it forget that.",
                     voter, epoch));
}

void QuorumChecker::check_winner(BrokerId winner, ControllerEpoch epoch) {
  // The election of a process that has crashed meanwhile may have been undone with its slow write.
  if (cluster_.node(winner) == nullptr) return;
  if (const auto [first, is_new] = winners_.try_emplace(epoch, winner); !is_new) {
    report("one-controller",
           fmt::format("Controller {} wins epoch {}, which controller {} has won.", winner, epoch,
                       first->second));
  }
  // Its votes may have come late, after a leader of a later epoch has committed more.
  const auto last = std::find_if(committed_.rbegin(), committed_.rend(), [&](const auto& each) {
    return each.second.committed_in < epoch || !wipes_.empty();
  });
  check_written(member(winner));
  if (last == committed_.rend() || last->second.epoch == kNoLeaderEpoch ||
      member(winner).written.holds(last->first, last->second.epoch)) {
    return;
  }
  report("metadata-kept",
         fmt::format("Controller {} wins epoch {}, but lacks the metadata committed at offset {}.",
                     winner, epoch, last->first));
}

void QuorumChecker::report(const char* invariant, const std::string& text) {
  if (has_lost_metadata_) return;
  if (wipes_.empty()) return results_.fail(invariant, text);
  has_lost_metadata_ = true;
  results_.losses.insert(LossCause::kLostMetadata);
}

}  // namespace brokerlab::sim
