// One process of a cluster. Start here to read this folder. With ZooKeeper it is a broker. With
// KRaft it is a broker, a controller or both, and has a copy of the metadata log. Kafka:
// KafkaRaftServer.
//
// The controller starts first and stops last, because the broker needs the quorum for both.
#pragma once
#include <optional>

#include "brokerd/server/broker.h"
#include "brokerd/server/controller_server.h"

namespace brokerlab {

class Node {
 public:
  // `config.id` must be set.
  Node(Platform platform, BrokerConfig config);

  void start(EventId cause);
  // A broker hands over its leaderships, if it can, and an active controller resigns. Then it
  // stops.
  void shut_down(EventId cause);
  // For when the whole cluster stops: it saves its logs, tells nobody and keeps its session, so
  // that no controller starts elections among brokers that are all on their way out.
  void stop_unannounced(EventId cause);
  // Kafka sends a KRaft broker's heartbeats from a thread of their own. Here a slow disk stalls the
  // only thread, so whoever stalls it calls this again and again meanwhile.
  void keep_session_alive() const {
    if (broker_) broker_->keep_session_alive();
  }

  [[nodiscard]] BrokerView view() const;
  // For the simulator's checks, which look after every step. Each is null while there is no such
  // part.
  [[nodiscard]] const ReplicaManager* replicas() const {
    return broker_ ? broker_->replicas() : nullptr;
  }
  [[nodiscard]] const GroupCoordinator* groups() const {
    return broker_ ? broker_->groups() : nullptr;
  }
  [[nodiscard]] const raft::RaftClient* raft() const { return raft_ ? &*raft_ : nullptr; }
  [[nodiscard]] raft::RaftClient* raft() { return raft_ ? &*raft_ : nullptr; }
  [[nodiscard]] const kraft::MetadataLoader* loader() const {
    return loader_ ? &*loader_ : nullptr;
  }

 private:
  enum class Phase : std::int8_t { kNotRunning, kRunning, kLeavingQuorum };

  void start_with_kraft();
  [[nodiscard]] std::optional<MetaProperties> take_formatted_folder();
  void make_broker(const std::optional<kraft::NodeParts>& parts);
  void stop_quorum(EventId cause);
  void finish_stop(EventId cause);
  void refuse_to_run(const std::string& reason);
  void halt(const std::string& reason, EventId cause);
  void halt_on_disk_failure();
  [[nodiscard]] BrokerState state() const;
  [[nodiscard]] bool is_broker() const { return !config_.quorum || config_.quorum->is_broker; }
  [[nodiscard]] std::string name() const;

  Platform platform_;
  BrokerConfig config_;
  Phase phase_ = Phase::kNotRunning;
  bool is_announcing_stop_ = true;
  EventId start_event_ = EventId::kNone;
  std::optional<raft::RaftClient> raft_;
  std::optional<kraft::MetadataLoader> loader_;
  std::optional<ControllerServer> controller_;
  std::optional<Broker> broker_;
};

}  // namespace brokerlab
