// The requests that a KRaft controller serves, apart from Raft's own. Each is one rule of this
// folder. A standby answers NOT_CONTROLLER. Kafka: ControllerApis.
#pragma once
#include <vector>

#include "brokerd/api/router.h"
#include "brokerd/kraft/controller/quorum_controller.h"

namespace brokerlab::kraft {

// The routes include Envelope, in which a broker passes on a client's request.
[[nodiscard]] std::vector<api::BoundRoute> controller_api_routes(QuorumController& controller);

}  // namespace brokerlab::kraft
