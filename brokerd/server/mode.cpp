#include "brokerd/server/mode.h"

#include "brokerd/kraft/describe_routes.h"
#include "brokerd/zookeeper/control_plane.h"

namespace brokerlab {

Mode choose_mode(BrokerContext& broker, const BrokerConfig& config,
                 const std::optional<kraft::NodeParts>& node) {
  if (node) {
    auto control_plane = std::make_unique<kraft::KraftControlPlane>(broker, config, *node);
    kraft::KraftControlPlane* const kraft = control_plane.get();
    return {std::move(control_plane), kraft->routes(),
            std::bind_front(&kraft::KraftControlPlane::take_replicas, kraft),
            std::bind_front(kraft::describe_features, std::cref(node->loader)),
            std::bind_front(&kraft::KraftControlPlane::keep_session_alive, kraft)};
  }
  auto control_plane = std::make_unique<zookeeper::ZooKeeperControlPlane>(broker, config);
  api::Routes routes = control_plane->routes();
  return {std::move(control_plane), std::move(routes)};
}

}  // namespace brokerlab
