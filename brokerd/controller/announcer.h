// Turns a recorded decision into the controller's three requests, and sends them.
#pragma once
#include <map>

#include "brokerd/controller/broker_channel.h"
#include "brokerd/controller/decision.h"

namespace brokerlab {

class Announcer {
 public:
  // A broker confirms that it has deleted its replicas of a topic.
  using DeletionHandler = std::function<void(const std::string& topic, BrokerId, EventId cause)>;

  Announcer(BrokerContext& controller, ClusterState& cluster, DeletionHandler on_deleted)
      : controller_(controller), cluster_(cluster), on_deleted_(std::move(on_deleted)) {}

  void announce(Decision& decision);
  [[nodiscard]] BrokerList undelivered() const;
  [[nodiscard]] std::int64_t requests_waiting() const;

 private:
  void match_channels_to_brokers(Decision& decision);
  [[nodiscard]] wire::UpdateMetadataRequest broker_list() const;
  void send_deletion(const std::string& name, const ClusterState::Deletion& deletion,
                     EventId cause);
  void send_metadata(const BrokerList& brokers, const Decision::Partitions& partitions,
                     EventId cause);
  void send_roles(BrokerId broker, const Decision::Partitions& partitions, EventId cause);
  void send_stops(BrokerId broker, const std::map<TopicPartition, bool>& stops, EventId cause);

  BrokerContext& controller_;
  ClusterState& cluster_;
  DeletionHandler on_deleted_;
  std::map<BrokerId, BrokerChannel> channels_;
};

}  // namespace brokerlab
