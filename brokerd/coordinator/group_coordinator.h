// This broker's part in consumer groups. There is no election of coordinators: a group belongs to
// a partition of __consumer_offsets, and whoever leads that partition coordinates the group. So a
// coordinator fails over, and can be replaced without knowing it, exactly like any leader. Kafka:
// GroupCoordinator.
#pragma once
#include "brokerd/base/lifetime.h"
#include "brokerd/coordinator/offsets_partition.h"
#include "brokerd/wire/find_coordinator.h"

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

  // From the metadata cache, so any broker can answer. The first call creates the offsets topic.
  [[nodiscard]] wire::FindCoordinatorResponse locate(const std::string& group,
                                                     const std::string& listener);
  [[nodiscard]] Lookup find(const std::string& group);
  [[nodiscard]] Lookup find_or_create(const std::string& group);
  [[nodiscard]] const std::map<std::int32_t, OffsetsPartition>& partitions() const { return led_; }

  // Call it after the replica manager has given a replica a role, or has stopped it. `cause` is
  // used only if the replica is gone.
  void follow_role(const TopicPartition& id, EventId cause = EventId::kNone);
  void forget_offsets_of(const std::set<TopicPartition>& deleted);

 private:
  [[nodiscard]] std::string create_offsets_topic();
  [[nodiscard]] std::int32_t partition_of(const std::string& group) const;

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  std::map<std::int32_t, OffsetsPartition> led_;
  std::string last_hindrance_;  // Clients ask again and again, and the journal is told once.
  std::optional<Refusal> controller_refusal_;  // With KRaft, of the last try to create the topic.
  Timer expiry_check_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
