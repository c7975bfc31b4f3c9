// Elections that are not caused by a failure: those that an operator asks for, and the periodic
// check that gives partitions back to their preferred leaders.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/elect_leaders.h"

namespace brokerlab {

[[nodiscard]] wire::ElectLeadersResponse elect_on_request(Decision& decision,
                                                          const wire::ElectLeadersRequest& request);

// Kafka: KafkaController.checkAndTriggerAutoLeaderRebalance.
void rebalance_leaders(Decision& decision, std::int64_t imbalance_percent_max);

}  // namespace brokerlab
