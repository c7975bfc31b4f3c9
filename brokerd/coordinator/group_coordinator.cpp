#include "brokerd/coordinator/group_coordinator.h"

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/events/group.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

CoordinatorTopic::Kind offsets_topic_kind(const Settings& settings) {
  return {.name = kOffsetsTopic,
          .subject = "group",
          .partitions_setting = "offsets.topic.num.partitions",
          .factor_setting = "offsets.topic.replication.factor",
          .configs = {{"cleanup.policy", "compact"},
                      {"compression.type", "producer"},
                      {"segment.bytes", settings.text("offsets.topic.segment.bytes")}},
          .needed = event::OffsetsTopicNeeded{},
          .refused = event::OffsetsTopicRefused{}};
}

}  // namespace

GroupCoordinator::GroupCoordinator(BrokerContext& broker, ReplicaManager& replicas)
    : broker_(broker),
      replicas_(replicas),
      topic_(broker, offsets_topic_kind(broker.settings)),
      expiry_check_(broker.platform.clock) {
  expiry_check_.repeat(broker.settings.milliseconds("offsets.retention.check.interval.ms"), [this] {
    for (auto& [index, partition] : led_) partition.expire_offsets();
  });
}

GroupCoordinator::Lookup GroupCoordinator::find(const std::string& group) {
  if (group.size() > kGroupIdBytesMax) return {Error::kInvalidGroupId};
  const auto home = led_.find(topic_.partition_of(group).index);
  if (home == led_.end()) return {Error::kNotCoordinator};
  if (home->second.is_loading()) return {Error::kCoordinatorLoadInProgress};
  return {.home = &home->second, .group = home->second.find(group)};
}

GroupCoordinator::Lookup GroupCoordinator::find_or_create(const std::string& group) {
  Lookup found = find(group);
  if (found.error != Error::kNone || found.group != nullptr) return found;
  std::size_t count = 0;
  for (const auto& [index, partition] : led_) count += partition.groups().size();
  if (count >= kGroupsPerBrokerMax) return {Error::kPolicyViolation};
  found.group = &found.home->create(group);
  return found;
}

void GroupCoordinator::forget_offsets_of(const std::set<TopicPartition>& deleted) {
  if (deleted.empty()) return;
  for (auto& [index, partition] : led_) partition.delete_offsets_of(deleted, EventId::kNone);
}

void GroupCoordinator::follow_role(const TopicPartition& id, EventId cause) {
  if (id.topic != kOffsetsTopic) return;
  const Partition* replica = replicas_.find_replica(id).partition;
  if (replica != nullptr && replica->is_leader()) {
    led_.try_emplace(id.index, broker_, replicas_, *replica);
  } else if (auto lost = led_.extract(id.index)) {
    lost.mapped().resign(replica != nullptr ? replica->role_event() : cause);
  }
}

// A partition that is still loading has no groups yet, and will find the marker in its log.
void GroupCoordinator::end_transaction(const TopicPartition& id, const Marker& marker) {
  const auto home = id.topic == kOffsetsTopic ? led_.find(id.index) : led_.end();
  if (home != led_.end()) home->second.end_transaction(marker);
}

}  // namespace brokerlab
