#include "brokerd/controller/reachability.h"

#include "brokerd/controller/election.h"
#include "brokerd/controller/leader_change.h"

namespace brokerlab {

std::set<BrokerId> judge_unreachable(const ReachabilityReports& reports,
                                     const BrokerList& registered,
                                     const std::set<BrokerId>& before) {
  std::set<BrokerId> unreachable;
  for (const BrokerId suspect : registered) {
    const BrokerList others = without(registered, suspect);
    std::size_t witnesses = 0;
    for (const auto& [observer, missed] : reports) {
      if (contains(others, observer) && contains(missed, suspect)) ++witnesses;
    }
    const bool corroborated = witnesses >= 2 || before.contains(suspect);
    if (corroborated && 2 * witnesses > others.size()) unreachable.insert(suspect);
  }
  return unreachable;
}

// The old leader never hears of this, and so cannot follow the new one: it leaves the ISR as well.
// It cannot acknowledge alone either, for the new leader epoch fences its ISR changes.
void depose_unreachable(Decision& decision) {
  ClusterState& cluster = decision.cluster;
  if (cluster.unreachable.empty()) return;
  for (PartitionInfo* partition : cluster.partitions()) {
    if (!cluster.unreachable.contains(partition->leader())) continue;
    const BrokerList candidates = cluster.reachable(cluster.online(partition->replicas()));
    if (const auto next = elect_from_isr(*partition->state, candidates)) {
      install_leader(decision, *partition, *next, "reachability",
                     "the first reachable replica in the ISR (lab.reachability.check, not Kafka)");
    }
  }
}

}  // namespace brokerlab
