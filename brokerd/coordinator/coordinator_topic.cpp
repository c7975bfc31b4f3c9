#include "brokerd/coordinator/coordinator_topic.h"

#include <fmt/core.h>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/coordinator/group_rules.h"

namespace brokerlab {

wire::FindCoordinatorResponse CoordinatorTopic::locate(const std::string& key,
                                                       const std::string& listener) {
  const MetadataCache& cache = broker_.metadata;
  if (!cache.topics().contains(kind_.name)) {
    return {.error = Error::kCoordinatorNotAvailable, .error_message = create()};
  }
  const TopicPartition home = partition_of(key);
  const MetadataCache::Partition* state = cache.find(home);
  const BrokerInfo* leader = state != nullptr ? cache.find(state->leader) : nullptr;
  if (leader == nullptr) {
    return {.error = Error::kCoordinatorNotAvailable,
            .error_message = fmt::format("{}, which holds this {}, has no leader.", to_string(home),
                                         kind_.subject)};
  }
  const Endpoint* const address = find_listener(leader->listeners, listener);
  if (address == nullptr) {
    return {.error = Error::kCoordinatorNotAvailable,
            .error_message = fmt::format("The coordinator, broker {}, has no listener named {}.",
                                         leader->id, listener)};
  }
  return {.broker = leader->id, .endpoint = *address};
}

// Kafka uses the same hash for both topics.
TopicPartition CoordinatorTopic::partition_of(const std::string& key) const {
  const auto topic = broker_.metadata.topics().find(kind_.name);
  const std::int32_t count = topic == broker_.metadata.topics().end()
                                 ? broker_.settings.integer(kind_.partitions_setting)
                                 : static_cast<std::int32_t>(topic->second.partitions.size());
  return {kind_.name, offsets_partition_for(key, count)};
}

// Returns why there is no coordinator yet. With too few brokers Kafka does not use fewer replicas,
// so there is none until more have started.
std::string CoordinatorTopic::create() {
  const Settings& settings = broker_.settings;
  const std::int64_t factor =
      std::min<std::int64_t>(settings.number(kind_.factor_setting), INT16_MAX);
  const wire::CreateTopicsRequest::Topic wanted{
      .name = kind_.name,
      .partition_count = settings.integer(kind_.partitions_setting),
      .replication_factor = static_cast<std::int16_t>(factor),
      .configs = kind_.configs};
  TopicPlan plan;
  const auto own_refusal = plan_on_demand(broker_, wanted, 0, plan);
  const std::optional<Refusal> refusal = own_refusal ? own_refusal : controller_refusal_;
  std::string text =
      refusal
          ? fmt::format("No {} can work, because {} cannot be created with {}={}. {}",
                        kind_.subject, kind_.name, kind_.factor_setting, factor, refusal->message)
          : fmt::format("A client looks for a {}'s coordinator, so broker {} creates {}.",
                        kind_.subject, broker_.id, kind_.name);
  EventId event = EventId::kNone;
  if (std::exchange(last_hindrance_, text) != text) {
    event = broker_.platform.journal.record(
        {.what = refusal ? kind_.refused : kind_.needed, .text = text});
  }
  if (own_refusal) return text;
  broker_.control_plane->create_topic(
      plan, event, lifetime_.guard([this](const std::optional<Refusal>& answer) {
        const bool has_too_few = answer && answer->error == Error::kInvalidReplicationFactor;
        controller_refusal_ = has_too_few ? answer : std::nullopt;
      }));
  return text;
}

}  // namespace brokerlab
