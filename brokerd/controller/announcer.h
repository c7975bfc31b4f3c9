// Turns a recorded decision into the controller's three requests, and sends them.
#pragma once
#include <map>

#include "brokerd/controller/broker_channel.h"
#include "brokerd/controller/decision.h"

namespace brokerlab {

class Announcer {
 public:
  Announcer(BrokerContext& controller, ClusterState& cluster)
      : controller_(controller), cluster_(cluster) {}

  void announce(Decision& decision);
  [[nodiscard]] BrokerList undelivered() const;

 private:
  void match_channels_to_brokers(Decision& decision);
  void send_metadata(const BrokerList& brokers, const Decision::Partitions& partitions,
                     EventId cause);
  void send_roles(BrokerId broker, const Decision::Partitions& partitions, EventId cause);
  void send_stops(BrokerId broker, const std::map<TopicPartition, bool>& stops, EventId cause);

  BrokerContext& controller_;
  ClusterState& cluster_;
  std::map<BrokerId, BrokerChannel> channels_;
};

}  // namespace brokerlab
