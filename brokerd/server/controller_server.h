// One KRaft controller, with the port at which the other nodes and the tools ask it. Kafka:
// ControllerServer.
#pragma once
#include <optional>
#include <string>

#include "brokerd/api/router.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/kraft/controller/quorum_controller.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab {

class ControllerServer {
 public:
  // Raft must not have started yet.
  ControllerServer(Platform platform, const BrokerConfig& config, raft::RaftClient& raft,
                   kraft::MetadataLoader& loader);

  // It returns why it cannot, or nothing.
  [[nodiscard]] std::optional<std::string> open_ports(const ListenerAddresses& listeners);
  void add_to_view(BrokerView& view, Metrics& metrics) const {
    controller_.add_to_view(view, metrics);
  }

 private:
  Settings settings_;
  SocketServer server_;
  kraft::QuorumController controller_;
  api::Router router_;
};

}  // namespace brokerlab
