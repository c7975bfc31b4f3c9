#include "lab/cluster/throttles.h"

#include <algorithm>

namespace brokerlab::lab {

ThrottledReplicas listed_in(const TopicStatus& topic, const char* key) {
  const auto list = topic.settings.find(key);
  if (list == topic.settings.end()) return {};
  return parse_throttled_replicas(list->second).value_or(ThrottledReplicas{});
}

bool is_throttled(const Snapshot& cluster, const TopicPartition& partition) {
  const TopicStatus& topic = cluster.topic(partition.topic);
  const ThrottledReplicas leaders = listed_in(topic, kLeaderListKey);
  const ThrottledReplicas followers = listed_in(topic, kFollowerListKey);
  return std::ranges::any_of(cluster.partition(partition).assignment.replicas, [&](BrokerId id) {
    return leaders.include(partition.index, id) || followers.include(partition.index, id);
  });
}

bool has_throttle(const TopicStatus& topic) {
  return topic.settings.contains(kLeaderListKey) || topic.settings.contains(kFollowerListKey);
}

}  // namespace brokerlab::lab
