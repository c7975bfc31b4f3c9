#include "lab/explain/why/evidence.h"

#include <algorithm>

#include "brokerd/events/controller.h"

namespace brokerlab::lab {
namespace {

std::map<std::string, Audit> audits_of(Context& context, const std::vector<std::string>& topics) {
  std::map<std::string, Audit> audits;
  for (const std::string& topic : topics) {
    const auto exists = [&] { return context.snapshot().topics.contains(topic); };
    try {
      if (exists()) audits[topic] = take_audit(context, topic);
    } catch (const Refused&) {
      if (exists()) throw;  // An audit takes time, in which the topic may be deleted.
    }
  }
  return audits;
}

}  // namespace

Evidence::Evidence(Context& context, const std::vector<std::string>& topics)
    : audits(audits_of(context, topics)),
      cluster(context.snapshot()),
      events(context),
      units(context.units()),
      logs_(context.logs()) {}

EventQuery Evidence::about(const TopicPartition& partition,
                           std::vector<std::string_view> kinds) const {
  const auto [deletion, is_new] = deletions_.try_emplace(partition.topic, EventId::kNone);
  if (is_new) {
    const JournalEntry* const latest =
        events.last({kinds_of<event::TopicDeleted>()}, [&](const JournalEntry& entry) {
          return entry.event.what.as<event::TopicDeleted>()->topic == partition.topic;
        });
    if (latest != nullptr) deletion->second = latest->id;
  }
  return {.kinds = std::move(kinds), .partition = partition, .after = deletion->second};
}

EventQuery Evidence::changes_of(const TopicPartition& partition) const {
  using namespace event;
  return about(partition,
               kinds_of<LeaderElected, ReplicaOffline, PartitionOffline, IsrShrunk, IsrExpanded,
                        ReassignmentStarted, ReassignmentFinished, LeaderEpochRaised>());
}

const ReplicaView* Evidence::leader_view(const PartitionStatus& partition) const {
  const ReplicaView* const view = cluster.replica(partition.leader(), partition.partition);
  return view != nullptr && view->role == Role::kLeader ? view : nullptr;
}

BrokerId Evidence::controller_at(Instant time) const {
  const JournalEntry* const election =
      events.last({kinds_of<event::ControllerElected>()},
                  [&](const JournalEntry& entry) { return entry.time <= time; });
  return election != nullptr ? subject_of(*election) : kNoBroker;
}

std::optional<TapNote> Evidence::written_in(const TopicPartition& partition,
                                            LeaderEpoch epoch) const {
  std::optional<TapNote> whole;
  for (const TapNote& note : logs_.tap_notes(cluster.topic(partition.topic).id)) {
    if (note.kind != TapNote::Kind::kWritten || note.partition != partition.index ||
        note.epoch != epoch)
      continue;
    if (!whole) whole = note;
    whole->from = std::min(whole->from, note.from);
    whole->to = std::max(whole->to, note.to);
  }
  return whole;
}

std::optional<LeaderEpoch> epoch_at(const ReplicaView& replica, Offset offset) {
  const auto later = std::ranges::upper_bound(replica.epochs, offset, {}, &EpochView::start);
  if (later == replica.epochs.begin() || offset >= replica.log_end) return std::nullopt;
  return std::prev(later)->epoch;
}

}  // namespace brokerlab::lab
