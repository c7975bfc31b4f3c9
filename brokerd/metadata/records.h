// Every change to the cluster's metadata is one of these records. A record states a result, and not
// the rule that led to it. Applying the same records in the same order always builds the same
// MetadataImage. Kafka: the records of the topic __cluster_metadata.
#pragma once
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_info.h"
#include "brokerd/metadata/leader_and_isr.h"

namespace brokerlab {

struct ControllerRecord {
  BrokerId controller = kNoBroker;
  ControllerEpoch epoch{0};
};

struct RegisterBrokerRecord {
  BrokerInfo broker;
};

struct UnregisterBrokerRecord {
  BrokerId broker = kNoBroker;
};

// A new topic. It has no partitions until PartitionRecords add them.
struct TopicRecord {
  std::string topic;
  Uuid id;
};

// A new partition, with the next free index of its topic. It has no leader yet.
struct PartitionRecord {
  TopicPartition partition;
  Assignment assignment;
};

// A partition gets another replica list.
struct AssignmentRecord {
  TopicPartition partition;
  Assignment assignment;
};

// An election, or a change of the ISR.
struct LeaderAndIsrRecord {
  TopicPartition partition;
  LeaderAndIsr state;
};

// The deletion of a topic begins. Clients no longer see the topic, but its name is still taken.
struct HideTopicRecord {
  std::string topic;
};

// The deletion of a topic ends, and its name is free.
struct RemoveTopicRecord {
  std::string topic;
};

// These two replace all the earlier settings of the topic or the broker.
struct TopicSettingsRecord {
  std::string topic;
  Properties settings;
};
struct BrokerSettingsRecord {
  BrokerId broker = kNoBroker;  // kNoBroker stands for the default of all brokers.
  Properties settings;
};

// A broker gets the producer ids from `first` to `last`, both included.
struct ProducerIdsRecord {
  BrokerId broker = kNoBroker;
  std::int64_t first = 0;
  std::int64_t last = -1;
};

using MetadataRecord =
    std::variant<ControllerRecord, RegisterBrokerRecord, UnregisterBrokerRecord, TopicRecord,
                 PartitionRecord, AssignmentRecord, LeaderAndIsrRecord, HideTopicRecord,
                 RemoveTopicRecord, TopicSettingsRecord, BrokerSettingsRecord, ProducerIdsRecord>;
using MetadataRecords = std::vector<MetadataRecord>;

}  // namespace brokerlab
