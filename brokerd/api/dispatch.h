// The requests that a broker serves.
#pragma once
#include "brokerd/api/router.h"

namespace brokerlab::api {

class Dispatcher : public Router {
 public:
  // `mode_routes` are for the requests that only the cluster's mode has, such as LeaderAndIsr.
  Dispatcher(Services services, const Routes& mode_routes);
};

// Raises the route's lowest version to that of Kafka 4, which has removed the oldest ones.
[[nodiscard]] BoundRoute as_in_kafka_4(BoundRoute route);

// Each is defined beside its handlers.
[[nodiscard]] Routes produce_routes(ClusterMode mode);
[[nodiscard]] Routes producer_id_routes();
[[nodiscard]] Routes fetch_routes(ClusterMode mode);
[[nodiscard]] Routes offset_routes();
[[nodiscard]] Routes metadata_routes(ClusterMode mode);
[[nodiscard]] Routes topic_routes();
[[nodiscard]] Routes topic_change_routes();
[[nodiscard]] Routes storage_routes();
[[nodiscard]] Routes describe_config_routes();
[[nodiscard]] Routes alter_config_routes();
[[nodiscard]] Routes controller_routes();
[[nodiscard]] Routes group_member_routes();
[[nodiscard]] Routes group_offset_routes(ClusterMode mode);
[[nodiscard]] Routes group_admin_routes(ClusterMode mode);
[[nodiscard]] Routes transaction_routes(ClusterMode mode);
[[nodiscard]] Routes marker_routes(ClusterMode mode);
[[nodiscard]] Routes transaction_admin_routes();

}  // namespace brokerlab::api
