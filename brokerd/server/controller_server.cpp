#include "brokerd/server/controller_server.h"

#include <functional>

#include "brokerd/api/dispatch.h"
#include "brokerd/kraft/controller/controller_apis.h"
#include "brokerd/kraft/describe_routes.h"
#include "brokerd/kraft/quorum_routes.h"
#include "brokerd/server/refusals.h"

namespace brokerlab {

ControllerServer::ControllerServer(Platform platform, const BrokerConfig& config,
                                   raft::RaftClient& raft, kraft::MetadataLoader& loader)
    : settings_(config.properties),
      server_(platform, settings_.milliseconds("connections.max.idle.ms")),
      controller_({config.id, raft.options().cluster_id, settings_, platform}, raft, loader),
      router_(platform.tap, raft.options().cluster_id) {
  for (const std::vector<api::BoundRoute>& routes :
       {kraft::controller_api_routes(controller_,
                                     std::bind_front(kraft::describe_quorum, std::cref(raft))),
        kraft::quorum_routes(raft, platform.tap),
        kraft::controller_describe_routes(controller_.context(), raft, loader)}) {
    for (const api::BoundRoute& route : routes) router_.add(api::as_in_kafka_4(route));
  }
  router_.describe_features = std::bind_front(kraft::describe_features, std::cref(loader));
}

std::optional<std::string> ControllerServer::open_ports(const ListenerAddresses& listeners) {
  server_.serve(std::bind_front(&api::Router::dispatch, &router_));
  return bind_all(server_, listeners);
}

}  // namespace brokerlab
