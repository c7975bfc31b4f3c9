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
// network of its own cannot depose a healthy leader.
[[nodiscard]] std::set<BrokerId> judge_unreachable(const ReachabilityReports& reports,
                                                   const BrokerList& registered);

// Moves the leaderships of unreachable brokers, where another member of the ISR can be reached.
void depose_unreachable(Decision& decision, std::set<BrokerId> unreachable);

}  // namespace brokerlab
