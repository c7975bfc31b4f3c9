#include "lab/actions/looking/prometheus.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// kafka.server:type=ReplicaManager,name=IsrShrinksPerSec
// becomes kafka_server_replicamanager_isrshrinks_total.
std::string prometheus_name(const MetricInfo& metric) {
  std::string_view name = metric.name;
  if (metric.is_counter()) name.remove_suffix(std::string_view("PerSec").size());
  std::string text =
      fmt::format("{}_{}_{}{}", split(metric.bean, ':').front(), split(metric.bean, '=').back(),
                  name, metric.is_counter() ? "_total" : "");
  std::ranges::replace(text, '.', '_');
  return lower_case(text);
}

bool is_of_controller(const MetricInfo& metric) {
  return metric.bean.starts_with("kafka.controller:");
}

// In KRaft mode a node has only the metrics of its roles.
bool kraft_node_has(const BrokerStatus& node, std::string_view name) {
  if (is_only_with_zookeeper(name)) return false;
  const auto metric = std::ranges::find(metric_infos(), name, &MetricInfo::name);
  return metric != metric_infos().end() &&
         (is_of_controller(*metric) ? node.is_voter : node.is_broker);
}

}  // namespace

bool is_only_with_zookeeper(std::string_view metric) {
  return metric == "ZooKeeperExpiresPerSec" || metric == "TopicsToDeleteCount" ||
         metric == "TotalQueueSize";
}

std::optional<std::int64_t> metric_of(const BrokerStatus& broker, std::string_view name) {
  if (broker.state != ProcessState::kRunning || !broker.view) return std::nullopt;
  if (broker.quorum() != nullptr && !kraft_node_has(broker, name)) return std::nullopt;
  const auto posted = std::ranges::find(broker.view->metrics, name, &MetricView::name);
  if (posted == broker.view->metrics.end()) return std::nullopt;
  return posted->value;
}

std::string format_for_prometheus(const Snapshot& cluster, const BrokerList& brokers,
                                  const GroupMetrics& groups) {
  std::vector<std::string> lines;
  for (const MetricInfo& metric : metric_infos()) {
    const std::string name = prometheus_name(metric);
    lines.push_back(fmt::format("# HELP {} {}", name, metric.meaning));
    lines.push_back(fmt::format("# TYPE {} {}", name, metric.is_counter() ? "counter" : "gauge"));
    // Kafka's bean for this one has a tag, which the exporter makes a label.
    const char* const tag = metric.name == "MaxLag" ? R"(,clientId="Replica")" : "";
    for (const BrokerId id : brokers) {
      const auto value = metric_of(cluster.broker(id), metric.name);
      if (value) lines.push_back(fmt::format(R"({}{{broker="{}"{}}} {})", name, id, tag, *value));
    }
  }
  if (std::string lags = group_metrics_for_prometheus(groups); !lags.empty())
    lines.push_back(std::move(lags));
  return join(lines, "\n");
}

std::optional<std::int64_t> metric_over(const Snapshot& cluster, const BrokerList& brokers,
                                        const MetricInfo& metric) {
  // Each of KRaft's controllers counts the whole cluster, and the active one is most up to date.
  const bool is_of_cluster = cluster.is_kraft() && is_of_controller(metric) &&
                             !metric.is_counter() && metric.name != "ActiveControllerCount";
  if (is_of_cluster && contains(brokers, cluster.controller)) {
    if (const auto value = metric_of(cluster.broker(cluster.controller), metric.name)) return value;
  }
  const bool adds_up = metric.name != "MaxLag" && metric.name != "BrokerState" && !is_of_cluster;
  std::optional<std::int64_t> all;
  for (const BrokerId id : brokers) {
    const auto value = metric_of(cluster.broker(id), metric.name);
    if (value) all = adds_up ? all.value_or(0) + *value : std::max(all.value_or(0), *value);
  }
  return all;
}

}  // namespace brokerlab::lab
