// What the controller knows: the recorded metadata, and a few things that it keeps only in memory.
// A new controller recovers the first, and starts without the second. Kafka: ControllerContext.
#pragma once
#include <optional>
#include <set>
#include <vector>

#include "brokerd/metadata/image.h"
#include "brokerd/wire/message.h"

namespace brokerlab {

struct ClusterState {
  const MetadataImage& image;  // A rule can change it only through Decision::record.

  // The partitions whose leader the controller has seen to be gone. It tries to elect one whenever
  // it can. Each of them is in `image`, and has had a leader. Kafka: OfflinePartition.
  std::set<TopicPartition> offline;
  // Kafka forgets to end the move of a partition that was deleted meanwhile, or that had never had
  // a leader. It ends the move later, on the partition of that name, which costs a leader epoch.
  std::set<TopicPartition> unended_moves;
  std::set<BrokerId> shutting_down;  // Each of them is registered.
  std::set<BrokerId> unreachable;    // It is always empty without lab.reachability.check.

  // The controller takes a broker for alive if it is registered, whether or not it answers.
  [[nodiscard]] bool is_online(BrokerId broker) const {
    return image.brokers.contains(broker) && !shutting_down.contains(broker);
  }
  [[nodiscard]] bool is_registered_as(BrokerId broker, BrokerEpoch broker_epoch) const {
    return image.brokers.contains(broker) && image.brokers.at(broker).epoch == broker_epoch;
  }
  [[nodiscard]] BrokerList online(BrokerList among) const;
  [[nodiscard]] BrokerList reachable(BrokerList among) const;

  // The partitions that a request names, or all partitions if it has no list.
  [[nodiscard]] std::set<TopicPartition> named_or_all(
      const std::optional<std::vector<wire::Topic<std::int32_t>>>& named = std::nullopt) const;

  void assert_invariants() const;
};

}  // namespace brokerlab
