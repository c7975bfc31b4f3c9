// The timing profiles: the same Kafka, with its timers set for watching, for testing or as shipped.
#pragma once
#include <string>
#include <vector>

#include "brokerd/config/cluster_mode.h"
#include "brokerd/config/properties.h"

namespace brokerlab::lab {

inline constexpr const char* kSessionTimeoutKey = "zookeeper.session.timeout.ms";
inline constexpr const char* kKraftSessionKey = "broker.session.timeout.ms";
inline constexpr const char* kFetchTimeoutKey = "controller.quorum.fetch.timeout.ms";
inline constexpr const char* kLagLimitKey = "replica.lag.time.max.ms";

[[nodiscard]] const std::vector<std::string>& timing_names();
// Broker settings, under Kafka's names. `timing` is one of the names above.
[[nodiscard]] Properties timing_settings(const std::string& timing,
                                         ClusterMode mode = ClusterMode::kZooKeeper);

}  // namespace brokerlab::lab
