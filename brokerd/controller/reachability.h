// Not Kafka: with lab.reachability.check, a leader that its peers cannot reach is replaced.
// This is the controller's half. server/reachability_probe.h makes the reports.
#pragma once
#include <map>
#include <set>

#include "brokerd/controller/decision.h"

namespace brokerlab {

// For each observer, the brokers whose ports it cannot reach.
using ReachabilityReports = std::map<BrokerId, BrokerList>;

// It takes two observers, and more than half of all the others, so that one broker with a broken
// network of its own cannot depose a healthy leader. A verdict from `before` needs only the
// majority, or the death of one witness in a cluster of three would clear the suspect.
[[nodiscard]] std::set<BrokerId> judge_unreachable(const ReachabilityReports& reports,
                                                   const BrokerList& registered,
                                                   const std::set<BrokerId>& before);

// Moves the leaderships of unreachable brokers, where another member of the ISR can be reached.
// It ends every decision, so that Kafka's own elections need not know of the check.
void depose_unreachable(Decision& decision);

}  // namespace brokerlab
