// The requests that Raft serves on a controller's listener.
#pragma once
#include <vector>

#include "brokerd/api/router.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::kraft {

// Vote, BeginQuorumEpoch, EndQuorumEpoch, Fetch, FetchSnapshot and DescribeQuorum.
[[nodiscard]] std::vector<api::BoundRoute> quorum_routes(raft::RaftClient& raft, Tap& tap);

[[nodiscard]] wire::DescribeQuorumResponse describe_quorum(
    const raft::RaftClient& raft, const wire::DescribeQuorumRequest& request);

}  // namespace brokerlab::kraft
