// Which replica a consumer should read from. Kafka: RackAwareReplicaSelector.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/replication/leadership.h"

namespace brokerlab {

inline constexpr const char* kRackAwareSelector =
    "org.apache.kafka.common.replica.RackAwareReplicaSelector";

// For a consumer that is not in the leader's rack: the follower in its rack with the longest log.
// It must be in the ISR, or the consumer might wait at a replica that has stopped copying.
[[nodiscard]] inline std::optional<BrokerId> nearest_follower(
    const Leadership& leadership, Offset fetch_offset,
    const std::function<bool(BrokerId)>& is_in_rack) {
  const Follower* best = nullptr;
  for (const Follower& follower : leadership.followers) {
    const bool has_offset = follower.log_start <= fetch_offset && fetch_offset <= follower.log_end;
    if (!has_offset || !contains(leadership.isr, follower.id) || !is_in_rack(follower.id)) continue;
    if (best == nullptr || follower.log_end > best->log_end) best = &follower;
  }
  return best == nullptr ? std::nullopt : std::optional(best->id);
}

}  // namespace brokerlab
