#include "lab/explain/why/group_evidence.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_records.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/events/broker.h"
#include "lab/cluster/ledger.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/audit/log_files.h"
#include "lab/explain/audit/transaction_index.h"

namespace brokerlab::lab {
namespace {

// Nothing if the group is gone after this event.
std::optional<GroupState> state_after(const EventDetails& what) {
  if (const auto loaded = what.as<event::GroupLoaded>()) {
    return loaded->members > 0 ? GroupState::kStable : GroupState::kEmpty;
  }
  if (what.is<event::GroupCreated, event::GroupEmpty>()) return GroupState::kEmpty;
  if (what.is<event::RebalanceStarted>()) return GroupState::kPreparingRebalance;
  if (what.is<event::GenerationStarted>()) return GroupState::kCompletingRebalance;
  if (what.is<event::GroupStable>()) return GroupState::kStable;
  return std::nullopt;
}

// What one replica's log of __consumer_offsets holds of a group.
struct GroupLog {
  StoredGroup stored;
  // For each leader epoch, the first offset that the log has in it, and one past the last.
  std::map<LeaderEpoch, std::pair<Offset, Offset>> spans;
  Offset end{0};
};

GroupLog read_group_log(Context& context, const BrokerStatus& broker, const TopicPartition& home,
                        const std::string& group) {
  context.logs().export_logs();
  GroupLog found;
  StoredGroups groups;
  LogCursor log(broker.log_dir, home, LogCursor::Markers::kVisit);
  StoredTransactions transactions(broker.log_dir, home, Offset{INT64_MAX});
  for (; log.record() != nullptr; log.advance()) {
    const BatchHeader& batch = log.header();
    const auto span =
        found.spans.try_emplace(batch.leader_epoch, batch.base_offset, batch.base_offset).first;
    span->second.second = batch.end_offset();
    const Record& record = *log.record();
    // Most records of other groups are passed over without being decoded.
    if (!record.key || record.key->find(group) == std::string_view::npos) continue;
    const Ending ending = transactions.ending_of(batch);
    if (batch.is_control() || ending == Ending::kOpen || ending == Ending::kAborted) continue;
    static_cast<void>(replay_record(groups, *record.key, record.value));
    context.throw_if_interrupted();
  }
  found.stored = std::move(groups[group]);
  found.end = log.end();
  return found;
}

// While a group has members, it no longer reads the topics for which it only has old commits.
std::set<std::string> topics_read_by(const StoredGroup& group) {
  auto topics = group.metadata
                    ? subscribed_topics(*group.metadata).value_or(std::set<std::string>{})
                    : std::set<std::string>{};
  if (!topics.empty()) return topics;
  for (const auto& [partition, commit] : group.offsets) topics.insert(partition.topic);
  return topics;
}

// Compaction deletes old commits on purpose, so a missing record proves nothing. The proof is a log
// that is too short, or that has another leader's records in the commits' place.
bool lacks_commits(const GroupLog& log, const TapNote& commits) {
  return log.end < commits.to || std::ranges::any_of(log.spans, [&](const auto& entry) {
           const auto& [epoch, span] = entry;
           return (epoch > commits.epoch && span.first < commits.to) ||
                  (epoch < commits.epoch && span.second > commits.from);
         });
}

struct OneRead {
  std::int32_t partition;
  Offset offset;
  RecordId id;
  Instant time;
  std::size_t place;  // Among all reads, in the order of the ledger.
};

// After an unclean election another record may lie at an offset that was read before. The record's
// id tells the two apart.
void add_deliveries(const std::string& topic, std::vector<OneRead> reads, Deliveries& deliveries) {
  const auto record_of = [](const OneRead& read) {
    return std::tuple(read.partition, read.offset, read.id);
  };
  std::ranges::stable_sort(
      reads, {}, [&](const OneRead& read) { return std::pair(record_of(read), read.time); });
  std::vector<std::size_t> repeats;  // Their places in `reads`.
  for (std::size_t i = 1; i < reads.size(); ++i) {
    if (record_of(reads[i - 1]) == record_of(reads[i])) repeats.push_back(i);
  }
  deliveries.first += std::ssize(reads) - std::ssize(repeats);
  deliveries.repeated += std::ssize(repeats);
  std::ranges::stable_sort(
      repeats, {}, [&](std::size_t i) { return std::pair(reads[i].partition, reads[i].place); });
  Reread* run = nullptr;
  for (const std::size_t i : repeats) {
    const OneRead& read = reads[i];
    if (run == nullptr || run->partition.index != read.partition || run->to != read.offset) {
      run = &deliveries.rereads.emplace_back(
          Reread{{topic, read.partition}, read.offset, read.offset, reads[i - 1].time, read.time});
    }
    run->to = after(read.offset);
  }
}

}  // namespace

std::optional<CoordinatedGroup> group_at(const EventSearch& events, const std::string& group,
                                         BrokerId broker) {
  using namespace event;
  const JournalEntry* const start = events.last({kinds_of<BrokerStarting>(), {}, broker});
  EventQuery query{
      .kinds = kinds_of<GroupCreated, GroupLoaded, GroupUnloaded, GroupDeleted, GroupEmpty,
                        RebalanceStarted, GenerationStarted, GroupStable>(),
      .subject = broker,
      .group = printable(group),
      .after = start != nullptr ? start->id : EventId::kNone};
  const JournalEntry* const entered = events.last(query);
  const auto state = entered != nullptr ? state_after(entered->event.what) : std::nullopt;
  if (!state) return std::nullopt;
  query.kinds.clear();
  query.after = EventId{raw(entered->id) - 1};
  const JournalEntry* const latest = events.last(query, [](const JournalEntry& entry) {
    return entry.event.what.shared<GroupStatus>().has_value();
  });
  return CoordinatedGroup{
      *state, entered,
      latest != nullptr ? latest->event.what.shared<GroupStatus>().value() : GroupStatus{}};
}

GroupEvidence::GroupEvidence(Context& context, std::string group) : name(std::move(group)) {
  const Snapshot cluster = context.snapshot();
  deliveries = count_deliveries(context, cluster, name);
  const PartitionStatus* const partition = home_of_group(cluster, name);
  const ReplicaView* const leader =
      partition != nullptr ? cluster.replica(partition->leader(), partition->partition) : nullptr;
  if (leader == nullptr || leader->role != Role::kLeader) return;
  home = partition->partition;
  // The notes are read before the log, so that a newer commit cannot seem lost.
  std::vector<TapNote> notes = context.logs().tap_notes(tap_subject_of_group(name));
  const GroupLog log = read_group_log(context, cluster.broker(partition->leader()), home, name);
  // A leader that is replaced during the reading may truncate its log.
  const Snapshot later = context.snapshot();
  const PartitionStatus* const now = home_of_group(later, name);
  if (now == nullptr || now->leader() != partition->leader() || log.end < leader->log_end) return;

  is_log_read = true;
  committed = offsets_in(log.stored.offsets);
  for (const std::string& topic : topics_read_by(log.stored)) {
    if (!cluster.topics.contains(topic)) continue;
    for (const PartitionStatus& each : cluster.topic(topic).partitions)
      partitions_read.insert(each.partition);
  }
  for (const TapNote& note : notes) {
    if (note.kind == TapNote::Kind::kOutsideJoin) has_had_outside_members = true;
    if (note.kind == TapNote::Kind::kCommitAcknowledged && note.partition == home.index &&
        note.epoch <= leader->leader_epoch) {
      acknowledged.push_back({note, lacks_commits(log, note)});
    }
  }
  std::ranges::stable_sort(acknowledged, {}, [](const Commits& each) {
    return std::pair(each.note.epoch, each.note.began);
  });
}

Deliveries count_deliveries(Context& context, const Snapshot& cluster, const std::string& group) {
  Deliveries deliveries;
  for (const auto& [name, topic] : cluster.topics) {
    std::vector<OneRead> reads;
    for_each_entry(ledger_folder(context.folder, topic.id), [&](const RunHeader& run,
                                                                const LedgerEntry& entry) {
      if (entry.kind != LedgerEntry::Kind::kRead || run.group != group) return;
      reads.push_back({entry.partition, entry.offset, entry.id, entry.time, reads.size()});
    });
    add_deliveries(name, std::move(reads), deliveries);
  }
  std::ranges::stable_sort(deliveries.rereads, {}, &Reread::read_again);
  return deliveries;
}

}  // namespace brokerlab::lab
