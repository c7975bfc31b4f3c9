// What a KRaft node tells tools about the cluster, from its own replay.
#pragma once
#include <vector>

#include "brokerd/api/router.h"
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::kraft {

// The part of ApiVersions that `kafka-features describe` shows.
void describe_features(const MetadataLoader& loader, wire::ApiVersionsResponse& response);

// DescribeCluster and DescribeConfigs on a controller, active or not, for --bootstrap-controller.
[[nodiscard]] std::vector<api::BoundRoute> controller_describe_routes(
    const ControllerContext& controller, const raft::RaftClient& raft,
    const MetadataLoader& loader);

}  // namespace brokerlab::kraft
