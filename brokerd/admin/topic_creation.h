// Making a topic. Whichever broker is asked writes the topic's znodes itself; the controller sees
// them through its watch, and elects the first leaders. Kafka: ZkAdminManager.createTopics.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/metadata/broker_context.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/create_topics.h"

namespace brokerlab {

// Not Kafka's, which has no limit. A laptop has.
inline constexpr std::size_t kPartitionsPerTopicMax = 10'000;
inline constexpr std::size_t kPartitionsMax = 20'000;

struct TopicPlan {
  std::string name;
  TopicInfo info;
  Properties overrides;
};

// Checks what is asked for against the metadata cache, and places the replicas. As in Kafka, an
// explicit assignment may name brokers that do not exist. `partitions_planned` are those of earlier
// plans that the cache does not have yet.
[[nodiscard]] std::optional<Refusal> plan_topic(BrokerContext& broker,
                                                const wire::CreateTopicsRequest::Topic& wanted,
                                                std::size_t partitions_planned, TopicPlan& plan);

// The same for more partitions of a topic that exists. `added` gets their replica lists.
[[nodiscard]] std::optional<Refusal> plan_growth(BrokerContext& broker,
                                                 const wire::CreatePartitionsRequest::Topic& wanted,
                                                 std::size_t partitions_planned,
                                                 std::vector<BrokerList>& added);

void create_topic(BrokerContext& broker, const TopicPlan& plan, EventId cause,
                  std::function<void(std::optional<Refusal>)> done);

}  // namespace brokerlab
