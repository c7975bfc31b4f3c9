// The requests that a KRaft controller serves, apart from Raft's own. Each is one rule of this
// folder. A standby answers NOT_CONTROLLER. Kafka: ControllerApis.
#pragma once
#include <vector>

#include "brokerd/api/router.h"
#include "brokerd/kraft/controller/quorum_controller.h"
#include "brokerd/wire/describe_quorum.h"

namespace brokerlab::kraft {

using DescribeQuorum =
    std::function<wire::DescribeQuorumResponse(const wire::DescribeQuorumRequest&)>;

// The routes include Envelope, in which a broker passes on a client's request. Raft answers
// a DescribeQuorum that comes in one.
[[nodiscard]] std::vector<api::BoundRoute> controller_api_routes(
    QuorumController& controller, DescribeQuorum describe_quorum = nullptr);

}  // namespace brokerlab::kraft
