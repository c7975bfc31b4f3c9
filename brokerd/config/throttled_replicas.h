// The replicas of a topic that a replication throttle applies to: "*", or "0:1,0:2,1:3".
#pragma once
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "brokerd/base/ids.h"

namespace brokerlab {

struct ThrottledReplicas {
  bool all = false;
  std::set<std::pair<std::int64_t, std::int64_t>> listed;  // Partition and broker.

  [[nodiscard]] bool include(std::int32_t partition, BrokerId broker) const {
    return all || listed.contains({partition, raw(broker)});
  }
};

[[nodiscard]] std::optional<ThrottledReplicas> parse_throttled_replicas(std::string_view text);

}  // namespace brokerlab
