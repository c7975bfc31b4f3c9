#include "brokerd/coordinator/group_coordinator.h"

#include <fmt/core.h>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/events/group.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {

GroupCoordinator::GroupCoordinator(BrokerContext& broker, ReplicaManager& replicas)
    : broker_(broker), replicas_(replicas), expiry_check_(broker.platform.clock) {
  expiry_check_.repeat(broker.settings.milliseconds("offsets.retention.check.interval.ms"), [this] {
    for (auto& [index, partition] : led_) partition.expire_offsets();
  });
}

wire::FindCoordinatorResponse GroupCoordinator::locate(const std::string& group,
                                                       const std::string& listener) {
  const MetadataCache& cache = broker_.metadata;
  if (!cache.topics().contains(kOffsetsTopic)) {
    return {.error = Error::kCoordinatorNotAvailable, .error_message = create_offsets_topic()};
  }
  const TopicPartition home{kOffsetsTopic, partition_of(group)};
  const MetadataCache::Partition* state = cache.find(home);
  const BrokerInfo* leader = state != nullptr ? cache.find(state->leader) : nullptr;
  if (leader == nullptr) {
    return {.error = Error::kCoordinatorNotAvailable,
            .error_message = to_string(home) + ", which holds this group, has no leader."};
  }
  const Endpoint* const address = find_listener(leader->listeners, listener);
  if (address == nullptr) {
    return {.error = Error::kCoordinatorNotAvailable,
            .error_message = fmt::format("The coordinator, broker {}, has no listener named {}.",
                                         leader->id, listener)};
  }
  return {.broker = leader->id, .endpoint = *address};
}

// Returns why there is no coordinator yet. With too few brokers Kafka does not use fewer replicas,
// so no group works until more have started.
std::string GroupCoordinator::create_offsets_topic() {
  const Settings& settings = broker_.settings;
  const std::int64_t factor =
      std::min<std::int64_t>(settings.number("offsets.topic.replication.factor"), INT16_MAX);
  const wire::CreateTopicsRequest::Topic wanted{
      .name = kOffsetsTopic,
      .partition_count = settings.integer("offsets.topic.num.partitions"),
      .replication_factor = static_cast<std::int16_t>(factor),
      .configs = {{"cleanup.policy", "compact"},
                  {"compression.type", "producer"},
                  {"segment.bytes", settings.text("offsets.topic.segment.bytes")}}};
  TopicPlan plan;
  const auto own_refusal = plan_on_demand(broker_, wanted, 0, plan);
  const std::optional<Refusal> refusal = own_refusal ? own_refusal : controller_refusal_;
  std::string text =
      refusal ? fmt::format(
                    "No group can work, because {} cannot be created with "
                    "offsets.topic.replication.factor={}. {}",
                    kOffsetsTopic, factor, refusal->message)
              : fmt::format("A client looks for a group's coordinator, so broker {} creates {}.",
                            broker_.id, kOffsetsTopic);
  EventId event = EventId::kNone;
  if (std::exchange(last_hindrance_, text) != text) {
    event = broker_.platform.journal.record(
        {.what = refusal ? EventDetails(event::OffsetsTopicRefused{}) : event::OffsetsTopicNeeded{},
         .text = text});
  }
  if (own_refusal) return text;
  broker_.control_plane->create_topic(
      plan, event, lifetime_.guard([this](const std::optional<Refusal>& answer) {
        const bool has_too_few = answer && answer->error == Error::kInvalidReplicationFactor;
        controller_refusal_ = has_too_few ? answer : std::nullopt;
      }));
  return text;
}

GroupCoordinator::Lookup GroupCoordinator::find(const std::string& group) {
  if (group.size() > kGroupIdBytesMax) return {Error::kInvalidGroupId};
  const auto home = led_.find(partition_of(group));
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

std::int32_t GroupCoordinator::partition_of(const std::string& group) const {
  const auto topic = broker_.metadata.topics().find(kOffsetsTopic);
  return offsets_partition_for(group,
                               topic == broker_.metadata.topics().end()
                                   ? broker_.settings.integer("offsets.topic.num.partitions")
                                   : static_cast<std::int32_t>(topic->second.partitions.size()));
}

}  // namespace brokerlab
