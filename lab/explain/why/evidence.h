// What `why` works from: the cluster at one moment, the journals up to that moment, and the audits
// that were taken just before it. Once this is gathered, finding an answer takes no time on the
// lab's clock.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/event_search.h"
#include "lab/explain/audit/audit.h"

namespace brokerlab::lab {

class Evidence {
 public:
  // Those of `topics` that exist are audited. Only their partitions can be explained.
  Evidence(Context& context, const std::vector<std::string>& topics);

  // A query for the events of that partition, and not of an earlier topic with the same name.
  [[nodiscard]] EventQuery about(const TopicPartition& partition,
                                 std::vector<std::string_view> kinds) const;
  // The same, for the events that change its leader, ISR or replicas.
  [[nodiscard]] EventQuery changes_of(const TopicPartition& partition) const;
  // What the recorded leader believes. Null unless it believes that it leads.
  [[nodiscard]] const ReplicaView* leader_view(const PartitionStatus& partition) const;

  // The broker that had last been elected controller at that time. It is kNoBroker if the journals
  // do not say.
  [[nodiscard]] BrokerId controller_at(Instant time) const;
  // The tap's note of the offsets that the leader of that epoch wrote.
  [[nodiscard]] std::optional<TapNote> written_in(const TopicPartition& partition,
                                                  LeaderEpoch epoch) const;

  // They are gathered in this order.
  std::map<std::string, Audit> audits;
  Snapshot cluster;
  EventSearch events;
  TimeUnits units;

 private:
  Logs& logs_;
  mutable std::map<std::string, EventId> deletions_;  // The latest of each topic.
};

// The leader epoch of the record at that offset of a replica's log. Nothing if its view does not
// show that.
[[nodiscard]] std::optional<LeaderEpoch> epoch_at(const ReplicaView& replica, Offset offset);

}  // namespace brokerlab::lab
