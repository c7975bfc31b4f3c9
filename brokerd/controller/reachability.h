// Not Kafka: with lab.reachability.check, a leader that its peers cannot reach is replaced.
// This is the controller's half. zookeeper/reachability_probe.h makes the reports.
#pragma once
#include <map>
#include <set>

#include "brokerd/controller/decision.h"

namespace brokerlab {

// For each observer, the brokers whose ports it cannot reach.
using ReachabilityReports = std::map<BrokerId, BrokerList>;

// A broker is unreachable if at least two others report it, and they are more than half of all the
// others. So one broker with a broken network of its own cannot remove a healthy leader. A broker
// that was unreachable `before` needs only the majority. Otherwise, in a cluster of three, it would
// count as reachable as soon as one of its two observers died.
[[nodiscard]] std::set<BrokerId> judge_unreachable(const ReachabilityReports& reports,
                                                   const BrokerList& registered,
                                                   const std::set<BrokerId>& before);

// Moves the leaderships of unreachable brokers, where another member of the ISR can be reached.
// It runs at the end of every decision, so that Kafka's own elections need not know of the check.
void depose_unreachable(Decision& decision);

}  // namespace brokerlab
