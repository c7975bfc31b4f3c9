// This broker's part in consumer groups. It coordinates the groups of each partition of
// __consumer_offsets that it leads. So a coordinator fails over, and can be replaced without
// knowing it, exactly like any leader. Kafka: GroupCoordinator.
#pragma once
#include "brokerd/coordinator/coordinator_topic.h"
#include "brokerd/coordinator/offsets_partition.h"

namespace brokerlab {

class GroupCoordinator {
 public:
  // With no error, `home` is set, and `group` is null if there is no such group.
  struct Lookup {
    Error error = Error::kNone;
    OffsetsPartition* home = nullptr;
    Group* group = nullptr;
  };

  GroupCoordinator(BrokerContext& broker, ReplicaManager& replicas);

  [[nodiscard]] CoordinatorTopic& topic() { return topic_; }
  [[nodiscard]] Lookup find(const std::string& group);
  [[nodiscard]] Lookup find_or_create(const std::string& group);
  [[nodiscard]] const std::map<std::int32_t, OffsetsPartition>& partitions() const { return led_; }

  // Call it after the replica manager has given a replica a role, or has stopped it. `cause` is
  // used only if the replica is gone.
  void follow_role(const TopicPartition& id, EventId cause = EventId::kNone);
  void forget_offsets_of(const std::set<TopicPartition>& deleted);
  // Call it when a marker in any partition has been replicated.
  void end_transaction(const TopicPartition& id, const Marker& marker);

 private:
  BrokerContext& broker_;
  ReplicaManager& replicas_;
  std::map<std::int32_t, OffsetsPartition> led_;
  CoordinatorTopic topic_;
  Timer expiry_check_;
};

}  // namespace brokerlab
