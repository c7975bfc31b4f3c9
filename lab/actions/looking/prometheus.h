// Metrics in Prometheus' text format, under the names that the JMX exporter's usual rules for Kafka
// give them, so that an alert written here works on a real cluster.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/metadata/metrics.h"
#include "lab/actions/looking/group_metrics.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

inline constexpr const char* kPrometheusContentType = "text/plain; version=0.0.4; charset=utf-8";

// Returns nothing if the broker is stopped or paused, because it would not answer a monitoring
// tool.
[[nodiscard]] std::optional<std::int64_t> metric_of(const BrokerStatus& broker,
                                                    std::string_view name);

// The sum over the brokers that answer, or the largest value if a sum would mean nothing.
[[nodiscard]] std::optional<std::int64_t> metric_over(const Snapshot& cluster,
                                                      const BrokerList& brokers,
                                                      const MetricInfo& metric);

// Each sample of a broker has the label `broker`. The text has no line end after its last line.
[[nodiscard]] std::string format_for_prometheus(const Snapshot& cluster, const BrokerList& brokers,
                                                const GroupMetrics& groups);

[[nodiscard]] bool is_only_with_zookeeper(std::string_view metric);

}  // namespace brokerlab::lab
