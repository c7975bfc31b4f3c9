// Sends a stored decision to the brokers, as the controller's three requests.
#pragma once
#include <map>

#include "brokerd/net/closing_order.h"
#include "brokerd/wire/update_metadata.h"
#include "brokerd/zookeeper/broker_channel.h"
#include "brokerd/zookeeper/orders.h"
#include "brokerd/zookeeper/topic_deletions.h"

namespace brokerlab::zookeeper {

class Announcer {
 public:
  // It is called when a broker confirms that it has deleted its replicas of a topic.
  using DeletionHandler = std::function<void(const std::string& topic, BrokerId, EventId cause)>;

  Announcer(BrokerContext& controller, const ClusterState& cluster, const TopicDeletions& deletions,
            DeletionHandler on_deleted)
      : controller_(controller),
        image_(cluster.image),
        cluster_(cluster),
        deletions_(deletions),
        on_deleted_(std::move(on_deleted)) {}

  // Names the latest event about a partition. Requests about that partition carry it as their
  // cause.
  void set_cause(const TopicPartition& partition, EventId cause) { causes_[partition] = cause; }
  void announce(const Decision& decision);
  [[nodiscard]] BrokerList undelivered() const;
  [[nodiscard]] std::int64_t requests_waiting() const;

 private:
  [[nodiscard]] std::set<BrokerId> match_channels_to_brokers();
  [[nodiscard]] wire::UpdateMetadataRequest broker_list() const;
  [[nodiscard]] EventId cause_for(const TopicPartition& partition, EventId decision_cause) const;
  void send_deletion(const std::string& name, const TopicImage& topic, EventId cause);
  void send_metadata(const BrokerList& brokers, const Orders::Partitions& partitions,
                     EventId cause);
  void send_roles(BrokerId broker, const Orders::Partitions& partitions, EventId cause);
  void send_stops(BrokerId broker, const std::map<TopicPartition, StopReason>& stops,
                  EventId cause);

  BrokerContext& controller_;
  const MetadataImage& image_;
  const ClusterState& cluster_;
  const TopicDeletions& deletions_;
  DeletionHandler on_deleted_;
  // After each decision, there is one for each registered broker.
  ClosingMap<BrokerId, BrokerChannel> channels_;
  std::map<TopicPartition, EventId> causes_;
};

}  // namespace brokerlab::zookeeper
