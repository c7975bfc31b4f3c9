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
    std::size_t observers = 0;
    for (const auto& [observer, missed] : reports) {
      if (contains(others, observer) && contains(missed, suspect)) ++observers;
    }
    const bool is_confirmed = observers >= 2 || before.contains(suspect);
    if (is_confirmed && 2 * observers > others.size()) unreachable.insert(suspect);
  }
  return unreachable;
}

// The old leader never hears of this, so it cannot follow the new one, and it leaves the ISR too.
// It cannot acknowledge writes alone, because the new leader epoch fences its ISR changes.
void depose_unreachable(Decision& decision) {
  ClusterState& cluster = decision.cluster;
  if (cluster.unreachable.empty()) return;
  for (const PartitionImage* partition : cluster.image.partitions()) {
    if (!cluster.unreachable.contains(partition->leader())) continue;
    const BrokerList candidates = cluster.reachable(cluster.online(partition->replicas()));
    if (const auto next = elect_from_isr(*partition->state, candidates)) {
      install_leader(decision, *partition, *next, event::ElectionStrategy::kReachability,
                     "the first reachable replica in the ISR (lab.reachability.check, not Kafka)");
    }
  }
}

}  // namespace brokerlab
