#include "brokerd/server/mode.h"

#include "brokerd/zookeeper/control_plane.h"

namespace brokerlab {

Mode choose_mode(BrokerContext& broker, const BrokerConfig& config) {
  auto control_plane = std::make_unique<zookeeper::ZooKeeperControlPlane>(broker, config);
  api::Routes routes = control_plane->routes();
  return {std::move(control_plane), std::move(routes)};
}

}  // namespace brokerlab
