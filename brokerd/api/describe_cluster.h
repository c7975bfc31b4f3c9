// What a broker and a KRaft controller do alike for DescribeCluster.
#pragma once
#include "brokerd/wire/describe_cluster.h"

namespace brokerlab::api {

// With no authorizer, anyone may do all that can be done. A bit stands for each operation.
inline constexpr std::int32_t kAllClusterOperations = 0b1'1111'1010'0000;

// For a request that asks for another kind of endpoint than this node's.
[[nodiscard]] inline wire::DescribeClusterResponse refuse_endpoint_type(
    const wire::DescribeClusterRequest& request, std::int16_t version, const char* message) {
  const bool is_known = request.endpoint_type == wire::kBrokerEndpoints ||
                        request.endpoint_type == wire::kControllerEndpoints;
  if (version == 0) return {.error = Error::kInvalidRequest, .error_message = message};
  return {.error = is_known ? Error::kMismatchedEndpointType : Error::kUnsupportedEndpointType,
          .error_message = message};
}

}  // namespace brokerlab::api
