// `metrics` and the `metric` fact. Each broker reports what it believes, so a zombie's numbers are
// as wrong here as they are on a real dashboard.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/actions/looking/prometheus.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"
#include "lab/ui/http/server.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kServePoll{100};

// What operators alert on, and enough beside it to read those by. They fit one screen.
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

// The sum over those that answer, or the largest where a sum would mean nothing.
std::optional<std::int64_t> metric_over(const Snapshot& cluster, const BrokerList& brokers,
                                        const MetricInfo& metric) {
  const bool adds_up = metric.name != "MaxLag" && metric.name != "BrokerState";
  std::optional<std::int64_t> all;
  for (const BrokerId id : brokers) {
    const auto value = metric_of(cluster.broker(id), metric.name);
    if (value) all = adds_up ? all.value_or(0) + *value : std::max(all.value_or(0), *value);
  }
  return all;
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
  std::vector<Row> rows = {{"METRIC"}};
  for (const BrokerId id : brokers) rows[0].push_back(fmt::format("BROKER {}", id));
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
  std::erase_if(silent,
                [&](BrokerId id) { return !!metric_of(cluster.broker(id), shown[0]->name); });
  if (!silent.empty()) text += "\nNo answer from " + name_brokers(silent) + ": stopped or paused.";
  return text;
}

Json metrics_json(const Snapshot& cluster, const BrokerList& brokers) {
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
  for (const BrokerId id : brokers) {
    entries.push_back(Json::object({{"id", id}, {"metrics", values_over({id})}}));
  }
  return Json::object({{"brokers", entries}, {"cluster", values_over(brokers)}});
}

// /metrics/ID stands for one broker's own exporter, which is down when its broker is.
HttpResponse answer_scrape(const std::string& folder, const std::string& selector,
                           const HttpRequest& request) {
  const std::string_view path = request.path;
  constexpr std::string_view kOneBroker = "/metrics/";
  if (!is_lab(folder)) return {503, "The lab is gone.\n"};
  Lab lab(folder);  // Its own, for this is one of several threads.
  const Snapshot cluster = take_snapshot(lab);
  BrokerList brokers = match_brokers(cluster, selector);
  if (path.starts_with(kOneBroker)) {
    const auto id = parse_integer(path.substr(kOneBroker.size()));
    std::erase_if(brokers, [&](BrokerId each) { return raw(each) != id; });
    if (brokers.empty()) return {404, "There is no such broker.\n"};
    if (!metric_over(cluster, brokers, metric_infos().front())) {
      return {503, "The broker is stopped or paused.\n"};
    }
  } else if (path != "/metrics") {
    return {404, "There is /metrics, and /metrics/ID for one broker.\n"};
  }
  return {200, format_for_prometheus(cluster, brokers) + "\n", kPrometheusContentType};
}

Output serve_metrics(Context& context, const std::string& selector, int port) {
  if (context.in_script) throw BadUsage("--serve never ends. Run it in a terminal of its own.");
  const HttpServer server({.port = port, .lab_folder = context.folder},
                          std::bind_front(answer_scrape, context.folder, selector));
  const std::string url = server.url() + "/metrics";
  context.console.emit({url, Json::object({{"url", url}})});
  context.console.note("Prometheus can scrape that address. Ctrl-C ends it.");
  while (!context.console.interrupted() && is_lab(context.folder)) {
    std::this_thread::sleep_for(kServePoll);
  }
  return {.streamed = true};
}

void check_metrics(const Arguments& arguments) {
  if (arguments.has("--port") && !arguments.has("--serve")) throw BadUsage("--port needs --serve.");
}

Output run_metrics(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const std::string& selector = arguments.text("BROKER");
  const BrokerList brokers = select_brokers(cluster, {selector});
  if (arguments.has("--serve")) {
    return serve_metrics(context, selector, static_cast<int>(arguments.integer("--port")));
  }
  return {arguments.has("--prometheus") ? format_for_prometheus(cluster, brokers)
                                        : metrics_table(cluster, brokers, arguments.has("--all")),
          metrics_json(cluster, brokers)};
}

Answer metric_fact(Context& /*context*/, const Snapshot& cluster, const Subject& subject) {
  const std::size_t at = subject.name.find('@');
  const MetricInfo& metric = find_metric(subject.name.substr(0, at));
  const std::string selector = at == std::string::npos ? "all" : subject.name.substr(at + 1);
  broker_type().check(selector);
  BrokerList brokers = match_brokers(cluster, selector);
  std::erase_if(brokers, [&](BrokerId id) { return cluster.find(id) == nullptr; });
  const auto value = metric_over(cluster, brokers, metric);
  return value ? Answer::of(*value) : Answer::unknown("No such broker is running.");
}

}  // namespace

Command metrics_command() {
  return {.words = "metrics",
          .summary = "Show the metrics that operators alert on",
          .example = "metrics --serve --port 9404",
          .use = Command::Use::kLooks,
          .parameters = {{"BROKER", broker_type(), "Only this broker's", Count::kOptional, "all"},
                         {"--all", flag_type(), "Every metric, even if that fills the screen"},
                         {"--prometheus", flag_type(), "In Prometheus' text format"},
                         {"--serve", flag_type(), "Let Prometheus scrape them, until Ctrl-C"},
                         {"--port", integer_type(0, UINT16_MAX), "Where to serve; 0 is any port",
                          Count::kOptional, "9404"}},
          .check = check_metrics,
          .run = run_metrics};
}

FactDefinition metric_definition() {
  return {"metric", Subject::Kind::kName, "A metric of the cluster, or with @ID of one broker",
          metric_fact};
}

}  // namespace brokerlab::lab
