// Where a cluster keeps its metadata. With ZooKeeper it behaves as Kafka 3.9 does, and with KRaft
// as Kafka 4.4 does.
#pragma once
#include <cstdint>

#include "brokerd/config/properties.h"

namespace brokerlab {

enum class ClusterMode : std::int8_t { kZooKeeper, kKraft };

// Of the node that has these settings.
[[nodiscard]] inline ClusterMode mode_of(const Properties& settings) {
  const auto roles = settings.find("process.roles");
  const bool has_roles = roles != settings.end() && !roles->second.empty();
  return has_roles ? ClusterMode::kKraft : ClusterMode::kZooKeeper;
}

[[nodiscard]] inline const char* kafka_release_of(ClusterMode mode) {
  return mode == ClusterMode::kKraft ? "4.4" : "3.9";
}

}  // namespace brokerlab
