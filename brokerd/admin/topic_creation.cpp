#include "brokerd/admin/topic_creation.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/metadata/placement.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

using Wanted = wire::CreateTopicsRequest::Topic;

std::int64_t partitions_in_cache(const MetadataCache& metadata) {
  std::int64_t total = 0;
  for (const auto& [name, topic] : metadata.topics()) total += std::ssize(topic.partitions);
  return total;
}

// `draws` and `first_index` are as for assign_replicas.
std::optional<Refusal> place(const BrokerContext& broker, std::size_t count, std::int64_t factor,
                             PlacementDraws draws, std::size_t first_index,
                             std::vector<BrokerList>& placed) {
  std::vector<BrokerInfo> live;
  bool any_rack = false;
  for (const auto& [id, candidate] : broker.metadata.brokers()) {
    live.push_back(candidate);
    any_rack = any_rack || candidate.rack;
  }
  if (factor < 1 || factor > std::ssize(live)) {
    return Refusal{Error::kInvalidReplicationFactor,
                   fmt::format("The replication factor is {}, but must be from 1 to the number of "
                               "live brokers, {}. Lower it, or start more brokers.",
                               factor, live.size())};
  }
  if (factor > std::int64_t{kReplicasPerPartitionMax}) {
    return Refusal{Error::kInvalidReplicationFactor,
                   fmt::format("The replication factor is {}, but a partition has at most {} "
                               "replicas. Lower it.",
                               factor, kReplicasPerPartitionMax)};
  }
  if (any_rack && !all_have_racks(live)) {
    return Refusal{Error::kUnknownServerError,
                   "Only some brokers have a rack. Give all one, or give an assignment."};
  }
  placed = assign_replicas(live, count, factor, draws, first_index);
  return std::nullopt;
}

}  // namespace

Refusal name_in_use(const std::string& name, const std::string& other) {
  if (name == other) {
    return {Error::kTopicAlreadyExists, fmt::format("Topic '{}' exists already.", name)};
  }
  return {Error::kInvalidTopicException,
          fmt::format("'{}' collides with the topic '{}': '.' and '_' count as the same. "
                      "Choose another name.",
                      name, other)};
}

std::optional<Refusal> check_partition_count(std::int64_t count, std::int64_t of_other_topics) {
  if (count < 1 || count > std::int64_t{kPartitionsPerTopicMax}) {
    return Refusal{Error::kInvalidPartitions, fmt::format("A topic has 1 to {} partitions, not {}.",
                                                          kPartitionsPerTopicMax, count)};
  }
  if (of_other_topics + count <= std::int64_t{kPartitionsMax}) return std::nullopt;
  return Refusal{Error::kInvalidPartitions,
                 fmt::format("That would make {} partitions in all, and a lab holds at most {}.",
                             of_other_topics + count, kPartitionsMax)};
}

std::optional<Refusal> take_overrides(const Wanted& wanted, ClusterMode mode,
                                      Properties& overrides) {
  for (const auto& [name, value] : wanted.configs) {
    const auto problem =
        value ? check_topic_setting(name, *value, mode) : "A setting has no value.";
    if (problem) return Refusal{Error::kInvalidConfig, *problem};
    overrides[name] = *value;
  }
  return std::nullopt;
}

std::optional<Refusal> take_assignment(const Wanted& wanted, TopicInfo& info) {
  if (wanted.partition_count != -1 || wanted.replication_factor != -1) {
    return Refusal{Error::kInvalidRequest,
                   "Give either an assignment, or a partition count and replication factor."};
  }
  const auto invalid = [](std::string why) {
    return Refusal{Error::kInvalidReplicaAssignment, std::move(why)};
  };
  info.partitions.resize(wanted.assignments.size());
  for (const auto& [index, replicas] : wanted.assignments) {
    if (index < 0 || index >= std::ssize(info.partitions) ||
        !info.partitions[index].replicas.empty()) {
      return invalid("Number the partitions 0, 1, 2 and so on, each once.");
    }
    if (auto refusal = check_replica_list(replicas)) return refusal;
    if (replicas.size() != wanted.assignments.front().replicas.size()) {
      return invalid("Give every partition the same number of replicas.");
    }
    info.partitions[index].replicas = replicas;
  }
  return std::nullopt;
}

void describe_plan(const Settings& settings, const TopicPlan& plan,
                   wire::CreateTopicsResponse::Topic& result) {
  result.partition_count = static_cast<std::int32_t>(plan.info.partitions.size());
  result.replication_factor = static_cast<std::int16_t>(plan.info.partitions[0].replicas.size());
  for (const ConfigKey& key : config_keys(settings.mode())) {
    if (key.topic_name.empty() || key.topic_name == kSmallSegmentKey) continue;
    Settings::Value value = settings.values(key, "").front();
    if (const auto given = plan.overrides.find(std::string(key.topic_name));
        given != plan.overrides.end()) {
      value = {key.topic_name, given->second, wire::ConfigSource::kTopic};
    }
    result.configs.push_back(
        {std::string(key.topic_name), std::string(value.text), false, raw(value.source)});
  }
}

std::optional<Refusal> plan_topic(BrokerContext& broker, const Wanted& wanted,
                                  std::size_t partitions_planned, TopicPlan& plan) {
  if (auto refusal = check_new_name(broker.metadata.topics(), wanted.name)) return refusal;
  plan = {.name = wanted.name, .info = {.id = broker.platform.random.uuid()}};
  if (auto refusal = take_overrides(wanted, broker.settings.mode(), plan.overrides)) return refusal;
  const auto or_default = [&](std::int64_t asked, std::string_view setting) {
    return asked == -1 ? broker.settings.number(setting) : asked;
  };
  const std::int64_t count = wanted.assignments.empty()
                                 ? or_default(wanted.partition_count, "num.partitions")
                                 : std::ssize(wanted.assignments);
  if (auto refusal = check_partition_count(
          count, partitions_in_cache(broker.metadata) + std::int64_t(partitions_planned)))
    return refusal;
  if (!wanted.assignments.empty()) return take_assignment(wanted, plan.info);
  Random& random = broker.platform.random;
  const std::size_t live = std::max<std::size_t>(broker.metadata.brokers().size(), 1);
  std::vector<BrokerList> placed;
  auto refusal =
      place(broker, count, or_default(wanted.replication_factor, "default.replication.factor"),
            {random.below(live), random.below(live)}, 0, placed);
  for (BrokerList& replicas : placed) plan.info.partitions.push_back({std::move(replicas)});
  return refusal;
}

std::optional<Refusal> plan_on_demand(BrokerContext& broker, const Wanted& wanted,
                                      std::size_t partitions_planned, TopicPlan& plan) {
  if (!broker.is_kraft()) return plan_topic(broker, wanted, partitions_planned, plan);
  // The controller's own default counts, unless this broker has been given one.
  const auto or_given = [&](std::int32_t asked, std::string_view setting) {
    const bool is_given = broker.settings.values(*find_broker_key(setting), "").size() > 1;
    return asked == -1 && is_given ? broker.settings.integer(setting) : asked;
  };
  const std::int32_t factor = or_given(wanted.replication_factor, "default.replication.factor");
  plan = {.name = wanted.name,
          .partition_count = or_given(wanted.partition_count, "num.partitions"),
          .replication_factor =
              static_cast<std::int16_t>(std::clamp<std::int32_t>(factor, -2, INT16_MAX))};
  return take_overrides(wanted, ClusterMode::kKraft, plan.overrides);
}

std::optional<Refusal> plan_growth(BrokerContext& broker,
                                   const wire::CreatePartitionsRequest::Topic& wanted,
                                   std::size_t partitions_planned, std::vector<BrokerList>& added) {
  const MetadataCache& metadata = broker.metadata;
  const auto* first = metadata.find({wanted.name, 0});
  if (first == nullptr) return Refusal{Error::kUnknownTopicOrPartition, "There is no such topic."};
  const std::int64_t present = std::ssize(metadata.topics().at(wanted.name).partitions);
  if (wanted.count <= present) {
    return Refusal{Error::kInvalidPartitions,
                   fmt::format("The topic has {} partitions, and can only gain more.", present)};
  }
  if (auto refusal = check_partition_count(
          wanted.count,
          partitions_in_cache(metadata) + static_cast<std::int64_t>(partitions_planned) - present))
    return refusal;
  const std::size_t count = wanted.count - present;
  if (!wanted.assignments) {
    // Placement continues from where the first partition began.
    const auto& live = metadata.brokers();
    const std::size_t start = std::distance(live.begin(), live.lower_bound(first->replicas[0])) %
                              std::max<std::size_t>(live.size(), 1);
    return place(broker, count, std::ssize(first->replicas), {start, start}, present, added);
  }
  const Refusal misfit{
      Error::kInvalidReplicaAssignment,
      fmt::format("Give {} lists, each of {} live brokers.", count, first->replicas.size())};
  if (wanted.assignments->size() != count) return misfit;
  const auto is_alive = [&](BrokerId id) { return metadata.is_alive(id); };
  for (const auto& [replicas] : *wanted.assignments) {
    if (auto refusal = check_replica_list(replicas)) return refusal;
    if (replicas.size() != first->replicas.size() || !std::ranges::all_of(replicas, is_alive))
      return misfit;
  }
  for (const auto& [replicas] : *wanted.assignments) added.push_back(replicas);
  return std::nullopt;
}

}  // namespace brokerlab
