// Makes a broker follow its own replay of the metadata log: its settings, what it tells clients,
// and the roles of its replicas. Nothing is pushed to a broker. Kafka: BrokerMetadataPublisher.
#pragma once
#include <map>
#include <vector>

#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/kraft/metadata/loader.h"

namespace brokerlab::kraft {

// For each partition, the decision that has last changed its leader epoch or its replicas.
using RoleCauses = std::map<TopicPartition, EventId>;
void note_role_causes(const std::vector<AppliedRecord>& batch, RoleCauses& causes);

// Replaces all the dynamic settings with those of the image.
void publish_settings(const MetadataImage& image, BrokerContext& broker);

class Publisher {
 public:
  Publisher(BrokerContext& broker, ReplicaManager& replicas, GroupCoordinator& groups,
            const ClusterImage& image)
      : broker_(broker), replicas_(replicas), groups_(groups), image_(image) {}

  // Call it once, before the first publish().
  void set_strays_aside(EventId cause);
  // It returns the changed partitions of which this broker has a replica. `other_cause` is for
  // those that are not in `causes`.
  std::vector<TopicPartition> publish(const ImageDelta& delta, const RoleCauses& causes,
                                      EventId other_cause);

 private:
  [[nodiscard]] bool is_stray(const Log& log) const;
  void remove_topic(const std::string& name, EventId cause);
  void publish_brokers();
  void cache_partition(const PartitionImage& partition);

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  GroupCoordinator& groups_;
  const ClusterImage& image_;
};

}  // namespace brokerlab::kraft
