// One process of a cluster.
#pragma once
#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/server/broker.h"

namespace brokerlab {
namespace raft {
class RaftClient;
}

class Node {
 public:
  // `config.id` must be set.
  Node(Platform platform, BrokerConfig config) : broker_(platform, std::move(config)) {}

  void start(EventId cause) { broker_.start(cause); }
  void shut_down(EventId cause) { broker_.shut_down(cause); }
  void stop_unannounced(EventId cause) { broker_.stop_unannounced(cause); }

  [[nodiscard]] BrokerView view() const { return broker_.view(); }
  [[nodiscard]] const ReplicaManager* replicas() const { return broker_.replicas(); }
  [[nodiscard]] const GroupCoordinator* groups() const { return broker_.groups(); }
  [[nodiscard]] const raft::RaftClient* raft() const { return nullptr; }
  [[nodiscard]] const kraft::MetadataLoader* loader() const { return nullptr; }

 private:
  Broker broker_;
};

}  // namespace brokerlab
