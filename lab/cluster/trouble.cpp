#include "lab/cluster/trouble.h"

namespace brokerlab::lab {

PartitionTrouble trouble_of(const Snapshot& cluster, const PartitionStatus& partition) {
  const BrokerList claimants = cluster.claimants(partition.partition);
  if (claimants.size() > 1) return {"SPLIT BRAIN", true};
  if (cluster.offline(partition)) return {"OFFLINE", true};
  if (cluster.broker(partition.leader()).state != ProcessState::kRunning) return {"STALLED", true};
  if (!contains(claimants, partition.leader())) return {"LEADER NOT TOLD", true};
  if (partition.under_replicated()) return {"UNDER-REPLICATED"};
  return {partition.assignment.is_moving() ? "MOVING" : ""};
}

}  // namespace brokerlab::lab
