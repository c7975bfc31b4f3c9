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

  // They are gathered in this order.
  std::map<std::string, Audit> audits;
  Snapshot cluster;
  EventSearch events;
  TimeUnits units;

 private:
  mutable std::map<std::string, EventId> deletions_;  // The latest of each topic.
};

}  // namespace brokerlab::lab
