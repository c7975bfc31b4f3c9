// The elections in KRaft mode that no broker's coming or going calls for: those that an operator
// asks for, and the two periodic checks. Kafka: ReplicationControlManager.electLeaders.
#pragma once
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/wire/elect_leaders.h"

namespace brokerlab::kraft {

[[nodiscard]] wire::ElectLeadersResponse elect_leaders(ControllerResult& result,
                                                       const wire::ElectLeadersRequest& request);

// Unlike ZooKeeper mode, it has no threshold: each partition that can go back does so.
void elect_preferred_leaders(ControllerResult& result);
// Allowing unclean elections for a topic starts none. This check does, some minutes later.
void elect_unclean_leaders(ControllerResult& result);

}  // namespace brokerlab::kraft
