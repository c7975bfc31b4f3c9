#include "brokerd/api/dispatch.h"

#include <functional>
#include <utility>

namespace brokerlab::api {

Dispatcher::Dispatcher(Services services, const Routes& mode_routes)
    : Router(services.broker.platform.tap, services.broker.cluster_id) {
  const ClusterMode mode = services.broker.settings.mode();
  std::vector<Routes> lists = {produce_routes(mode),       producer_id_routes(),
                               fetch_routes(mode),         offset_routes(),
                               metadata_routes(mode),      storage_routes(),
                               describe_config_routes(),   group_member_routes(),
                               group_offset_routes(mode),  group_admin_routes(mode),
                               transaction_routes(mode),   marker_routes(mode),
                               transaction_admin_routes(), mode_routes};
  // With KRaft, a controller serves these.
  if (mode == ClusterMode::kZooKeeper) {
    lists.insert(lists.end(), {topic_routes(), topic_change_routes(), alter_config_routes(),
                               controller_routes()});
  }
  for (const Routes& routes : lists) {
    for (const Route& each : routes) {
      const BoundRoute bound{each.api, std::bind_front(each.serve, services)};
      add(mode == ClusterMode::kKraft ? as_in_kafka_4(bound) : bound);
    }
  }
}

BoundRoute as_in_kafka_4(BoundRoute route) {
  using enum wire::ApiKey;
  constexpr std::pair<wire::ApiKey, std::int16_t> kLowestVersions[] = {
      {kOffsetCommit, 2},         {kCreateTopics, 2},    {kDeleteTopics, 1},
      {kOffsetForLeaderEpoch, 2}, {kDescribeConfigs, 1}, {kDescribeLogDirs, 1},
      {kWriteTxnMarkers, 1}};
  for (const auto& [key, version] : kLowestVersions) {
    if (key == route.api.key) route.api.version_min = version;
  }
  return route;
}

}  // namespace brokerlab::api
