// Checks a request for a new topic or for more partitions, and places the replicas. The control
// plane then stores the plan. Kafka: ZkAdminManager.createTopics.
#pragma once
#include <optional>

#include "brokerd/context/broker_context.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/create_topics.h"

namespace brokerlab {

// Kafka has no such limit. It keeps a lab small enough for a laptop.
inline constexpr std::size_t kPartitionsPerTopicMax = 10'000;
inline constexpr std::size_t kPartitionsMax = 20'000;

// These steps are the same in both modes. `topics` is a map with the names as its keys.
[[nodiscard]] Refusal name_in_use(const std::string& name, const std::string& other);
[[nodiscard]] std::optional<Refusal> check_new_name(const auto& topics, const std::string& name) {
  if (const auto problem = check_topic_name(name)) {
    return Refusal{Error::kInvalidTopicException, *problem};
  }
  for (const auto& [other, topic] : topics) {
    if (name == other || names_collide(name, other)) return name_in_use(name, other);
  }
  return std::nullopt;
}
[[nodiscard]] std::optional<Refusal> check_partition_count(std::int64_t count,
                                                           std::int64_t of_other_topics);
[[nodiscard]] std::optional<Refusal> take_overrides(const wire::CreateTopicsRequest::Topic& wanted,
                                                    ClusterMode mode, Properties& overrides);
[[nodiscard]] std::optional<Refusal> take_assignment(const wire::CreateTopicsRequest::Topic& wanted,
                                                     TopicInfo& info);
void describe_plan(const Settings& settings, const TopicPlan& plan,
                   wire::CreateTopicsResponse::Topic& result);

// Checks what is asked for against the metadata cache, and places the replicas. As in Kafka, an
// explicit assignment may name brokers that do not exist. `partitions_planned` are those of earlier
// plans that the cache does not have yet.
[[nodiscard]] std::optional<Refusal> plan_topic(BrokerContext& broker,
                                                const wire::CreateTopicsRequest::Topic& wanted,
                                                std::size_t partitions_planned, TopicPlan& plan);

// For a topic that a client has only mentioned. With KRaft, the controller does most of the checks.
[[nodiscard]] std::optional<Refusal> plan_on_demand(BrokerContext& broker,
                                                    const wire::CreateTopicsRequest::Topic& wanted,
                                                    std::size_t partitions_planned,
                                                    TopicPlan& plan);

// The same as plan_topic, for more partitions of a topic that exists. `added` gets their replica
// lists.
[[nodiscard]] std::optional<Refusal> plan_growth(BrokerContext& broker,
                                                 const wire::CreatePartitionsRequest::Topic& wanted,
                                                 std::size_t partitions_planned,
                                                 std::vector<BrokerList>& added);

}  // namespace brokerlab
