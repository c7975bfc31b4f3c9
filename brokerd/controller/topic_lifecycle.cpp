#include "brokerd/controller/topic_lifecycle.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/controller/leader_change.h"

namespace brokerlab {
namespace {

bool has_moving_partition(const TopicImage& topic) {
  return std::ranges::any_of(topic.partitions, [](const PartitionImage& partition) {
    return partition.assignment.is_moving();
  });
}

}  // namespace

std::optional<Refusal> check_not_moving(const MetadataImage& image, const std::string& name) {
  const auto topic = image.topics.find(name);
  if (topic == image.topics.end() || !has_moving_partition(topic->second)) return std::nullopt;
  return Refusal{Error::kReassignmentInProgress, "Wait for its reassignment, or cancel that."};
}

std::optional<Refusal> grow_topic(Decision& decision, const std::string& name,
                                  std::size_t first_index, const std::vector<BrokerList>& added) {
  const auto topic = decision.image.topics.find(name);
  if (topic == decision.image.topics.end()) {
    return Refusal{Error::kInvalidTopicException, "The topic is being deleted."};
  }
  const std::vector<PartitionImage>& partitions = topic->second.partitions;
  if (partitions.size() != first_index) {
    return Refusal{Error::kInvalidPartitions,
                   fmt::format("It has {} partitions by now.", partitions.size())};
  }
  for (const BrokerList& replicas : added) {
    const auto index = static_cast<std::int32_t>(partitions.size());
    decision.record(PartitionRecord{{name, index}, {replicas}});
    elect_leader(decision, partitions.back(), false);
  }
  return std::nullopt;
}

void hide_topics(Decision& decision, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (!decision.image.topics.contains(name)) continue;
    decision.record(HideTopicRecord{name});
    begin_deletion(decision, name);
  }
}

void begin_deletion(Decision& decision, const std::string& name) {
  for (const PartitionImage& partition : decision.image.hidden_topics.at(name).partitions) {
    decision.cluster.offline.erase(partition.id);
    if (partition.assignment.is_moving()) decision.cluster.unended_moves.insert(partition.id);
  }
  decision.events.push_back(
      {.what = event::TopicDeleting{name},
       .cause = decision.cause,
       .text = fmt::format("Topic {} is hidden, and its replicas are told to delete their logs.",
                           name)});
}

}  // namespace brokerlab
