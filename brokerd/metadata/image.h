// The cluster's metadata at one moment: the result of applying records in order. A running
// controller, a controller that recovers and the lab all build it with the same `apply`.
// Kafka: MetadataImage.
//
// The life of a topic:
//
//   absent --TopicRecord--> in `topics` --HideTopicRecord--> in `hidden_topics`
//      ^                                                            |
//      +---------------------- RemoveTopicRecord -------------------+
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/metadata/records.h"

namespace brokerlab {

struct PartitionImage {
  TopicPartition id;
  Assignment assignment;
  std::optional<LeaderAndIsr> state;  // It is empty until the partition has had a first leader.

  [[nodiscard]] const BrokerList& replicas() const { return assignment.replicas; }
  [[nodiscard]] BrokerId leader() const { return state ? state->leader : kNoBroker; }
  bool operator==(const PartitionImage&) const = default;
};

struct TopicImage {
  Uuid id;
  std::vector<PartitionImage> partitions;  // Each partition's position is its index.
  bool operator==(const TopicImage&) const = default;
};

struct MetadataImage {
  BrokerId controller = kNoBroker;
  ControllerEpoch controller_epoch{0};
  std::map<BrokerId, BrokerInfo> brokers;  // The brokers that are registered.
  std::map<std::string, TopicImage> topics;
  std::map<std::string, TopicImage> hidden_topics;  // Being deleted. No name is also in `topics`.
  // These two have no entry for a topic or a broker that has no settings of its own.
  std::map<std::string, Properties> topic_settings;
  std::map<BrokerId, Properties> broker_settings;  // The default of all brokers is under kNoBroker.
  std::int64_t next_producer_id = 0;  // No producer has been given this id or a higher one.

  // It returns false, and changes nothing, if the record does not fit: for example, if it names a
  // partition that does not exist. That is a bug if a rule made the record, and damage if the
  // record was read from storage. A record that adds a partition or hides a topic invalidates
  // pointers to that topic's partitions.
  [[nodiscard]] bool apply(const MetadataRecord& record);
  // For records that were read from storage. It leaves out those that do not fit.
  void replay(const MetadataRecords& records);

  [[nodiscard]] bool is_name_taken(const std::string& topic) const {
    return topics.contains(topic) || hidden_topics.contains(topic);
  }
  // These three do not see hidden topics.
  [[nodiscard]] const PartitionImage* find(const TopicPartition& id) const;
  [[nodiscard]] std::vector<const PartitionImage*> partitions() const;
  [[nodiscard]] std::vector<const PartitionImage*> partitions_on(BrokerId broker) const;

  bool operator==(const MetadataImage&) const = default;
};

}  // namespace brokerlab
