// Which replicas a topic's settings throttle.
#pragma once
#include "brokerd/config/throttled_replicas.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

inline constexpr const char* kLeaderListKey = "leader.replication.throttled.replicas";
inline constexpr const char* kFollowerListKey = "follower.replication.throttled.replicas";

// `key` is the setting for leaders, or the one for followers.
[[nodiscard]] ThrottledReplicas listed_in(const TopicStatus& topic, const char* key);
[[nodiscard]] bool is_throttled(const Snapshot& cluster, const TopicPartition& partition);
[[nodiscard]] bool has_throttle(const TopicStatus& topic);

}  // namespace brokerlab::lab
