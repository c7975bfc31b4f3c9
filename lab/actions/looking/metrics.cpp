// `metrics` and the `metric` fact. Each broker reports what it believes, so a zombie's numbers are
// as wrong here as they are on a real dashboard.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/actions/looking/group_metrics.h"
#include "lab/actions/looking/prometheus.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// The metrics that operators alert on, and a few others that help to understand them. They fit one
// screen.
constexpr std::string_view kChiefMetrics[] = {"UnderReplicatedPartitions",
                                              "UnderMinIsrPartitionCount",
                                              "AtMinIsrPartitionCount",
                                              "OfflinePartitionsCount",
                                              "ActiveControllerCount",
                                              "IsrShrinksPerSec",
                                              "IsrExpandsPerSec",
                                              "UncleanLeaderElectionsPerSec",
                                              "ZooKeeperExpiresPerSec",
                                              "MaxLag",
                                              "LeaderCount",
                                              "PartitionCount",
                                              "PreferredReplicaImbalanceCount",
                                              "ReassigningPartitions",
                                              "MessagesInPerSec"};

const MetricInfo& find_metric(std::string_view name) {
  std::vector<std::string> names;
  for (const MetricInfo& metric : metric_infos()) {
    if (lower_case(metric.name) == lower_case(name)) return metric;
    names.emplace_back(metric.name);
  }
  const std::string hint = did_you_mean(name, names);
  throw BadUsage(fmt::format("{} is not a metric.{}", in_quotes(name),
                             hint.empty() ? " They are listed by: ctl metrics --all" : hint));
}

std::string metric_cell(const std::optional<std::int64_t>& value) {
  return value ? std::to_string(*value) : "-";
}

std::string metrics_table(const Snapshot& cluster, const BrokerList& brokers, bool all) {
  std::vector<const MetricInfo*> shown;
  for (const std::string_view name : kChiefMetrics) shown.push_back(&find_metric(name));
  for (const MetricInfo& metric : metric_infos()) {
    if (all && std::ranges::count(shown, &metric) == 0) shown.push_back(&metric);
  }
  std::erase_if(shown, [&](const MetricInfo* metric) {
    return cluster.is_kraft() && is_only_with_zookeeper(metric->name);
  });
  // With the controllers' columns, the word BROKER would make the table too wide.
  std::vector<Row> rows = {{cluster.is_kraft() ? "METRIC OF NODE" : "METRIC"}};
  for (const BrokerId id : brokers)
    rows[0].push_back(fmt::format("{}{}", cluster.is_kraft() ? "" : "BROKER ", id));
  if (brokers.size() > 1) rows[0].emplace_back("CLUSTER");
  for (const MetricInfo* const metric : shown) {
    Row& row = rows.emplace_back(Row{std::string(metric->name)});
    for (const BrokerId id : brokers) {
      row.push_back(metric_cell(metric_of(cluster.broker(id), metric->name)));
    }
    if (brokers.size() > 1) row.push_back(metric_cell(metric_over(cluster, brokers, *metric)));
  }
  std::string text =
      format_table(rows) + "\n\nA PerSec metric is its count since the broker started.";
  BrokerList silent = brokers;
  std::erase_if(silent, [&](BrokerId id) {
    return cluster.broker(id).state == ProcessState::kRunning && cluster.broker(id).view;
  });
  if (!silent.empty()) text += "\nNo answer from " + cluster.name(silent) + ": stopped or paused.";
  return text;
}

Json metrics_json(const Snapshot& cluster, const BrokerList& brokers, const GroupMetrics& groups) {
  const auto values_over = [&](const BrokerList& some) {
    Json::Fields values;
    for (const MetricInfo& metric : metric_infos()) {
      if (const auto value = metric_over(cluster, some, metric)) {
        values.emplace_back(metric.name, *value);
      }
    }
    return values.empty() ? Json() : Json::object(values);
  };
  std::vector<Json> entries;
  std::vector<Json> controllers;
  for (const BrokerId id : brokers) {
    const Json entry = Json::object({{"id", id}, {"metrics", values_over({id})}});
    if (cluster.broker(id).is_broker) entries.push_back(entry);
    if (cluster.broker(id).is_voter) controllers.push_back(entry);
  }
  return Json::object({{"brokers", entries},
                       {"controllers", controllers},
                       {"cluster", values_over(brokers)},
                       {"groups", group_metrics_json(groups)},
                       {"groups_complete", groups.gaps.empty()}});
}

// Some of a cluster's metrics are on the controllers, which `all` does not select in KRaft mode.
std::string every_node(const Snapshot& cluster) {
  return cluster.is_kraft() ? "all,controllers" : "all";
}

void check_metrics(const Arguments& arguments) {
  if (arguments.has("--port") && !arguments.has("--serve")) throw BadUsage("--port needs --serve.");
}

Output run_metrics(MetricsServer serve, Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const std::string selector =
      arguments.has("BROKER") ? arguments.text("BROKER") : every_node(cluster);
  const BrokerList brokers = select_brokers(cluster, {selector});
  if (arguments.has("--serve")) {
    return serve(context, selector, static_cast<int>(arguments.integer("--port")));
  }
  const GroupMetrics groups = take_group_metrics(context, cluster, brokers);
  std::string text;
  if (arguments.has("--prometheus")) {
    text = format_for_prometheus(cluster, brokers, groups);
  } else {
    const std::string lags = group_metrics_table(groups);
    text = metrics_table(cluster, brokers, arguments.has("--all")) +
           (lags.empty() ? "" : "\n\n" + lags);
  }
  return {text, metrics_json(cluster, brokers, groups)};
}

Answer metric_fact(Context& /*context*/, const Snapshot& cluster, const Subject& subject) {
  const std::size_t at = subject.name.find('@');
  const MetricInfo& metric = find_metric(subject.name.substr(0, at));
  if (cluster.is_kraft() && is_only_with_zookeeper(metric.name))
    return Answer::unknown("KRaft mode has no such metric.");
  const std::string selector =
      at == std::string::npos ? every_node(cluster) : subject.name.substr(at + 1);
  broker_type().check(selector);
  BrokerList brokers = match_brokers(cluster, selector);
  std::erase_if(brokers, [&](BrokerId id) { return cluster.find(id) == nullptr; });
  const auto value = metric_over(cluster, brokers, metric);
  return value ? Answer::of(*value)
               : Answer::unknown(cluster.is_kraft() ? "No running node has that metric."
                                                    : "No such broker is running.");
}

}  // namespace

Command metrics_command(MetricsServer serve) {
  return {.words = "metrics",
          .summary = "Show the metrics that operators alert on",
          .example = "metrics --serve --port 9404",
          .use = Command::Use::kLooks,
          .traits = kOnlyPrints,
          .on_kafka = {write_metrics},
          .parameters = {{"BROKER", broker_type(), "Only this node's (default: every node's)"},
                         {"--all", flag_type(), "Every metric, even if that fills the screen"},
                         {"--prometheus", flag_type(), "In Prometheus' text format"},
                         {"--serve", flag_type(), "Let Prometheus scrape them, until Ctrl-C"},
                         {"--port", integer_type(0, UINT16_MAX), "Where to serve; 0 is any port",
                          Count::kOptional, "9404"}},
          .check = check_metrics,
          .run = std::bind_front(run_metrics, serve)};
}

FactDefinition metric_definition() {
  return {"metric", Subject::Kind::kName, "A metric of the cluster, or with @ID of one broker",
          metric_fact};
}

}  // namespace brokerlab::lab
