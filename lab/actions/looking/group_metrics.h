// The lag of consumer groups, for `metrics`. A Kafka broker has no such metric, so this asks the
// coordinators, as a lag exporter does, and uses the names that kafka_exporter uses.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/protocol/group_report.h"
#include "lab/command/json.h"

namespace brokerlab::lab {

inline constexpr std::size_t kGroupsInMetricsMax = 200;  // Each costs two requests.

struct GroupMetrics {
  std::map<std::string, std::optional<GroupReport>> groups;  // No report if nobody answered.
  std::vector<std::string> gaps;  // Sentences that say why groups may be missing.
};

// For the groups that these brokers coordinate.
[[nodiscard]] GroupMetrics take_group_metrics(Context& context, const Snapshot& cluster,
                                              const BrokerList& brokers);

// Each block of text ends with no line end, and is empty if there is nothing to say.
[[nodiscard]] std::string group_metrics_table(const GroupMetrics& metrics);
[[nodiscard]] std::string group_metrics_for_prometheus(const GroupMetrics& metrics);
[[nodiscard]] Json group_metrics_json(const GroupMetrics& metrics);

}  // namespace brokerlab::lab
