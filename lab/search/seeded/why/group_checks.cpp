#include "lab/search/seeded/why/group_checks.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/ctl.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/event_query.h"

namespace brokerlab::sim {
namespace {

namespace of_group = lab::claim::group;

class GroupChecks {
 public:
  GroupChecks(const Truth& truth, std::string name)
      : truth_(truth), cluster_(truth.simulation.cluster), name_(std::move(name)) {
    const auto topic = truth.image.topics.find(kOffsetsTopic);
    if (topic == truth.image.topics.end()) return;
    const auto& partitions = topic->second.partitions;
    home_ =
        &partitions.at(offsets_partition_for(name_, static_cast<std::int32_t>(partitions.size())));
  }

  // As the coordinator on record has it in memory. Null if it has not.
  [[nodiscard]] const Group* group() const {
    const OffsetsPartition* const partition =
        home_ != nullptr ? partition_at(home_->leader()) : nullptr;
    if (partition == nullptr || !partition->groups().contains(name_)) return nullptr;
    return &partition->groups().at(name_);
  }
  [[nodiscard]] bool is_loaded() const {
    const OffsetsPartition* const partition =
        home_ != nullptr ? partition_at(home_->leader()) : nullptr;
    // A leader that has been elected again, and not told, has not yet lost anything.
    return partition != nullptr && !partition->is_loading() &&
           truth_.leader(home_->id) != nullptr &&
           truth_.leader(home_->id)->leader_epoch() == home_->state->leader_epoch;
  }

  bool operator()(const of_group::NoCoordinator& that) const {
    return is_home(that.home) && truth_.is_offline(*home_) &&
           partition_at(home_->leader()) == nullptr;
  }
  bool operator()(const of_group::NeedsCoordinator& that) const {
    return home_ != nullptr && home_->leader() == that.broker;
  }
  bool operator()(const of_group::NeedsWrites& that) const { return is_home(that.home); }
  bool operator()(const of_group::ZombieCoordinator& that) const {
    return partition_at(that.broker) != nullptr &&
           (home_->leader() != that.broker || truth_.is_offline(*home_));
  }
  bool operator()(const of_group::Reads& that) const {
    return that.partition.topic == "t" && truth_.image.find(that.partition) != nullptr;
  }
  bool operator()(const of_group::NoOffsetsTopic& /*that*/) const { return home_ == nullptr; }
  bool operator()(const of_group::TooFewBrokers& that) const {
    const Properties& settings = cluster_.machine(cluster_.ids().front()).settings;
    const auto factor = settings.find("offsets.topic.replication.factor");
    return that.registered == std::ssize(truth_.image.brokers) && that.registered < that.factor &&
           std::to_string(that.factor) == (factor != settings.end() ? factor->second : "3");
  }

  bool operator()(const of_group::Coordinates& that) const {
    return is_home(that.home) && home_->leader() == that.broker && !truth_.is_offline(*home_);
  }
  bool operator()(const of_group::Empty& /*that*/) const {
    return is_in(GroupState::kEmpty) && members().empty();
  }
  bool operator()(const of_group::Stable& that) const {
    return is_in(GroupState::kStable) && group()->metadata().generation == that.generation &&
           std::ssize(members()) == that.members;
  }
  bool operator()(const of_group::AwaitsJoins& that) const {
    if (!is_in(GroupState::kPreparingRebalance)) return false;
    const auto is_awaited = [](const auto& member) { return !member.second.parked_join; };
    const auto named = members().find(that.first_member);
    return that.count == std::ranges::count_if(members(), is_awaited) &&
           (that.count == 0 || (named != members().end() && is_awaited(*named)));
  }
  bool operator()(const of_group::AwaitsAssignment& that) const {
    return is_in(GroupState::kCompletingRebalance) && group()->metadata().leader == that.member;
  }
  bool operator()(const of_group::WaitsAtMost& that) const {
    return group() != nullptr && rebalance_timeout_of(group()->metadata()) == that.timeout;
  }
  bool operator()(const of_group::CommitOutOfRange& that) const {
    const Partition* const leader = truth_.leader(that.partition);
    if (leader == nullptr ||
        that.limit != (that.committed > that.limit ? leader->log().end() : leader->log().start()))
      return false;
    // A commit that waits for the ISR, or has failed, is in the log and not in the coordinator's
    // memory.
    return truth_.simulation.checker.may_be_committed(name_, that.partition, that.committed) ||
           (group() != nullptr &&
            group()->offsets.committed_for({that.partition}).at(that.partition) == that.committed);
  }

  bool operator()(const of_group::Rebalanced& that) const {
    const auto recorded = std::ranges::count_if(
        cluster_.world().journal.entries(),
        [](const JournalEntry& entry) { return entry.event.what.is<event::RebalanceStarted>(); });
    return that.times >= 1 && that.times <= recorded;
  }
  bool operator()(const of_group::MemberRemoved& that) const {
    const EventDetails& what = event_of(that.event);
    return what.is<event::MemberExpired, event::MemberDropped>() &&
           what.shared<event::GroupStatus>()->member == that.member &&
           what.shared<event::MemberRemoval>()->committed == format_offset_list(that.committed);
  }
  // These two are about outside clients, and none of those joins a group in the simulator.
  bool operator()(const of_group::KeepsLeaving& /*that*/) const { return false; }
  bool operator()(const of_group::GaveReason& /*that*/) const { return false; }
  // The judge checks that each action in the chain was in force then.
  bool operator()(const of_group::CoordinatorWasHindered& that) const {
    return contains(cluster_.ids(), that.broker);
  }
  bool operator()(const of_group::AppWasSilenced& /*that*/) const {
    return false;
  }  // The simulator runs no app.
  // It may not be an excuse for a cut that has lasted since then.
  bool operator()(const of_group::SilenceUnexplained& that) const {
    const shm::Fault* const cut = truth_.faults.find_cut(shm::kClients, raw(that.broker));
    return cut == nullptr || entry_of(cut->cause).time > that.from;
  }
  bool operator()(const of_group::FailedCommit& that) const {
    const auto failure = event_of(that.event).as<event::CommitFailed>();
    return failure && failure->error == that.error &&
           failure->offered == format_offset_list(that.offered) &&
           failure->committed == format_offset_list(that.committed);
  }
  bool operator()(const of_group::CommitsLost& that) const {
    const Partition* const leader = is_home(that.home) ? truth_.leader(that.home) : nullptr;
    if (leader == nullptr) return false;
    const auto& epochs = leader->log().epochs().entries();
    const auto later =
        std::ranges::find_if(epochs, [&](const EpochStart& each) { return each.start >= that.to; });
    return leader->log().end() < that.to || later == epochs.begin() ||
           std::prev(later)->epoch != that.epoch || was_written_again(that);
  }
  bool operator()(const of_group::Loaded& that) const {
    const auto loaded = event_of(that.event).as<event::GroupLoaded>();
    return loaded && lab::subject_of(entry_of(that.event)) == that.broker &&
           loaded->committed == format_offset_list(that.committed);
  }
  bool operator()(const of_group::Rewound& that) const {
    const auto rewind = event_of(that.event).as<event::OffsetsRewound>();
    return rewind && rewind->previous == format_offset_list(that.previous) &&
           rewind->committed == format_offset_list(that.committed);
  }
  bool operator()(const of_group::CommitsDeleted& that) const {
    const auto deletion = event_of(that.event).as<event::OffsetsDeleted>();
    return deletion && deletion->previous == format_offset_list(that.previous);
  }
  bool operator()(const of_group::ReadAgain& that) const {
    const auto reads = times_read();
    std::set<Offset> repeated;
    std::int64_t times = 0;
    for (const auto& [record, count] : reads) {
      const auto& [partition, offset, id] = record;
      times += count - 1;
      if (count > 1 && partition == that.partition.index && that.from <= offset && offset < that.to)
        repeated.insert(offset);
    }
    return times == that.times && std::ssize(repeated) == that.to - that.from;
  }
  bool operator()(const of_group::BetweenReads& that) const {
    return that.read_before <= entry_of(that.event).time &&
           entry_of(that.event).time <= that.read_again;
  }
  bool operator()(const of_group::StartedAtCommit& that) const {
    return commit_in(entry_of(that.event), that.partition) == that.committed;
  }
  // It may not be an excuse: the reader did not begin at the commit of the generation that it was
  // in.
  bool operator()(const of_group::RereadUnexplained& that) const {
    std::optional<Offset> commit;
    for (const JournalEntry& entry : cluster_.world().journal.entries()) {
      if (entry.time <= that.read_again && entry.event.what.is<event::GroupStable>())
        commit = commit_in(entry, that.partition);
    }
    return commit != that.from;
  }

 private:
  // Whether the leader's record at the commits' last offset is younger than their acknowledgement.
  [[nodiscard]] bool was_written_again(const of_group::CommitsLost& that) const {
    const std::int64_t beginning_ms =
        cluster_.clients().loop.unix_time_ms() -
        truth_.simulation.clock().now().time_since_epoch() / Milliseconds{1};
    // A search by time may open a segment, and changes nothing that a broker decides by.
    Log& log = truth_.leader(that.home)->log();
    return std::ranges::any_of(cluster_.world().tap_notes, [&](const TapNote& note) {
      if (note.kind != TapNote::Kind::kCommitAcknowledged || note.epoch != that.epoch ||
          note.to != that.to)
        return false;
      const auto younger =
          log.find_time(beginning_ms + note.last.time_since_epoch() / Milliseconds{1} + 1);
      return younger && younger->offset < that.to;
    });
  }
  [[nodiscard]] static std::optional<Offset> commit_in(const JournalEntry& stable,
                                                       const TopicPartition& id) {
    const PartitionOffsets commits =
        parse_offset_list(stable.event.what.as<event::GroupStable>().value().committed.value());
    return commits.contains(id) ? std::optional(commits.at(id)) : std::nullopt;
  }
  [[nodiscard]] std::map<std::tuple<std::int32_t, Offset, lab::RecordId>, int> times_read() const {
    std::map<std::tuple<std::int32_t, Offset, lab::RecordId>, int> reads;
    lab::for_each_entry(
        lab::ledger_folder(truth_.simulation.folder(), truth_.image.topics.at("t").id),
        [&](const lab::RunHeader& run, const lab::LedgerEntry& entry) {
          if (run.group == name_ && entry.kind == lab::LedgerEntry::Kind::kRead)
            ++reads[{entry.partition, entry.offset, entry.id}];
        });
    return reads;
  }
  [[nodiscard]] const OffsetsPartition* partition_at(BrokerId broker) const {
    const GroupCoordinator* const coordinator = cluster_.groups(broker);
    if (home_ == nullptr || coordinator == nullptr ||
        !coordinator->partitions().contains(home_->id.index))
      return nullptr;
    return &coordinator->partitions().at(home_->id.index);
  }
  [[nodiscard]] bool is_home(const TopicPartition& id) const {
    return home_ != nullptr && home_->id == id;
  }
  [[nodiscard]] bool is_in(GroupState state) const {
    return group() != nullptr && group()->metadata().state == state;
  }
  [[nodiscard]] const std::map<std::string, GroupMember>& members() const {
    return group()->metadata().members;
  }
  [[nodiscard]] const JournalEntry& entry_of(EventId id) const {
    return cluster_.world().journal.entries().at(raw(id) - 1);
  }
  [[nodiscard]] const EventDetails& event_of(EventId id) const { return entry_of(id).event.what; }

  const Truth& truth_;
  Cluster& cluster_;
  std::string name_;
  const PartitionImage* home_ = nullptr;
};

template <class... Kinds>
bool is_one_of(const of_group::Any& claim) {
  return (std::holds_alternative<Kinds>(claim) || ...);
}

}  // namespace

bool holds_of_group(const Truth& truth, const lab::claim::OfGroup& that) {
  return std::visit(GroupChecks(truth, that.name), that.claim);
}

std::optional<Trouble> group_trouble_in(const lab::claim::OfGroup& that) {
  using namespace of_group;
  if (is_one_of<CommitsLost>(that.claim)) return Trouble{Trouble::Kind::kCommitsLost};
  if (is_one_of<NoCoordinator, NeedsCoordinator, NeedsWrites, ZombieCoordinator, Reads,
                NoOffsetsTopic>(that.claim)) {
    return Trouble{Trouble::Kind::kGroupStopped};
  }
  return std::nullopt;
}

// Clients may still find a zombie, and work with that.
bool says_that_group_must_stop(const lab::Explanation& answer) {
  const auto has = [&](std::string_view about) {
    return std::ranges::count(answer, about, &lab::Finding::about) > 0;
  };
  return (has("commits-refused") || has("no-coordinator")) && !has("coordinator-zombie");
}

std::optional<Instant> first_lost_commit(const lab::Finding& finding) {
  for (const lab::Claims* claims : {&finding.headline, &finding.reasons}) {
    for (const lab::Claim& claim : *claims) {
      const auto* const that = std::get_if<lab::claim::OfGroup>(&claim);
      const auto* const loss =
          that != nullptr ? std::get_if<of_group::CommitsLost>(&that->claim) : nullptr;
      if (loss != nullptr) return loss->first_accepted;
    }
  }
  return std::nullopt;
}

bool has_lost_commits(const Truth& truth) {
  const GroupChecks checks(truth, kJudgedGroup);
  if (!checks.is_loaded() || !truth.image.topics.contains("t")) return false;
  const Group* const group = checks.group();
  return std::ranges::any_of(
      truth.image.topics.at("t").partitions, [&](const PartitionImage& partition) {
        if (group != nullptr && group->offsets.is_committing(partition.id)) return false;
        const Offset held = group != nullptr
                                ? group->offsets.committed_for({partition.id}).at(partition.id)
                                : kNoOffset;
        return !truth.simulation.checker.may_be_committed(kJudgedGroup, partition.id, held);
      });
}

}  // namespace brokerlab::sim
