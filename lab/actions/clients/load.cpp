// `load start` and `load stop`: traffic in the background, which shows the effect of faults.
#include "lab/actions/clients/load.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/ctl.h"
#include "lab/actions/clients/client_options.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kLoadRateMax = 100'000;
constexpr std::size_t kLoadTopicBytesMax = 220;  // The topic's name becomes part of file names.

void note_slow_start(Context& context, const LoadPlan& plan) {
  const std::optional<LoadReport> load = context.clients().load_on(plan.options.topic);
  if (!load || context.clock().frozen()) return;
  if (load->acked == 0) {
    context.console.note("No write has been acknowledged yet. The load will keep trying.");
  } else if (load->read == 0 && !plan.options.group.empty()) {
    context.console.note("The reader has been given nothing yet. It will keep trying.");
  }
}

// A load keeps trying after any error, so one that can never pass is refused beforehand.
void check_transaction_timeout(const Snapshot& cluster, const ClientOptions& options) {
  constexpr const char* kKey = "transaction.max.timeout.ms";
  for (const BrokerStatus& broker : cluster.brokers) {
    const auto given = broker.settings.find(kKey);
    const auto limit_ms = integer_in(given != broker.settings.end()
                                         ? given->second
                                         : std::string(find_broker_key(kKey)->default_value));
    if (!limit_ms || options.transaction_timeout <= Milliseconds(*limit_ms)) continue;
    throw_refusal("The load cannot start", Error::kInvalidTransactionTimeout,
                  fmt::format("--transaction-timeout may be at most the brokers' {}, which is {}.",
                              kKey, *limit_ms));
  }
}

Output start_load(Context& context, const Arguments& arguments) {
  LoadPlan plan = plan_load(context, arguments);
  const std::string& topic = plan.options.topic;
  if (topic.size() > kLoadTopicBytesMax) {
    throw Refused(fmt::format("A load needs a topic whose name has at most {} characters.",
                              kLoadTopicBytesMax));
  }
  check_transaction_timeout(context.snapshot(), plan.options);
  const LabLock lock(context);
  if (context.clients().load_on(topic)) {
    throw Refused(
        fmt::format("A load is already running on {0}. `ctl load stop {0}` ends it.", topic));
  }

  const std::string text =
      fmt::format("Started a load on {}: {} a second with {}{}, and a reader.", topic,
                  counted(plan.rate, "numbered record"), acks_name(plan.options.acks),
                  plan.options.transactional_id.empty() ? "" : " in transactions");
  plan.event = context.record({.what = event::LoadStarted{topic, plan.rate}, .text = text});
  const std::optional<std::int32_t> pid = context.clients().start_load(context, plan);
  note_slow_start(context, plan);
  return {text,
          Json::object(
              {{"topic", topic}, {"rate", plan.rate}, {"acks", plan.options.acks}, {"pid", pid}})};
}

Output stop_load(Context& context, const Arguments& arguments) {
  const auto is_other = [&](const LoadReport& load) {
    return arguments.has("TOPIC") && load.topic != arguments.text("TOPIC");
  };
  const Snapshot cluster = context.snapshot();
  std::vector<LoadReport> loads = context.clients().running_loads();
  std::erase_if(loads, is_other);
  if (loads.empty() && arguments.has("TOPIC")) (void)cluster.topic(arguments.text("TOPIC"));
  for (const LoadReport& ended : context.clients().loads_at_size_limit()) {
    if (is_other(ended)) continue;
    context.console.note(describe_size_limit(ended));
    context.clients().forget_load(ended.topic);
  }

  std::vector<std::string> lines;
  std::vector<Json> entries;
  for (const LoadReport& load : context.clients().stop_loads(context, loads)) {
    const Output shown = show_load(load);
    lines.push_back("Stopped the load on " + shown.text + ".");
    entries.push_back(shown.json);
    context.record({.what = event::LoadStopped{load.topic}, .text = lines.back()});
  }
  return {loads.empty() ? "There is no load to stop." : join(lines, "\n"),
          Json::object({{"loads", Json::array(entries)}})};
}

}  // namespace

std::vector<Parameter> load_parameters() {
  return with_producer_parameters(
      {topic_parameter(),
       {"--rate", integer_type(1, kLoadRateMax), "Records a second", Count::kOptional, "100"},
       group_parameter(),
       isolation_parameter(),
       {"--max-size", size_type(), "Stop once the topic's files have grown by this",
        Count::kOptional, "1GB"},
       timeout_parameter("How long a write may go unanswered before it fails", "5session")});
}

LoadPlan plan_load(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  return {.options = client_options(context, cluster, arguments),
          .topic = cluster.topic(arguments.text("TOPIC")),
          .rate = arguments.integer("--rate"),
          .size_max = parse_size(arguments.text("--max-size")),
          .write_timeout = timeout_of(context, arguments)};
}

std::vector<Command> load_commands() {
  return {{.words = "load start",
           .summary = "Start a producer of numbered records, and a reader",
           .example = "load start orders --rate 100 --acks 1",
           .traits = kActsOnCluster,
           .on_kafka = {write_load_start},
           .parameters = load_parameters(),
           .check = check_producer_arguments,
           .run = start_load},
          {.words = "load stop",
           .summary = "Stop the load on a topic, or on all",
           .example = "load stop",
           .traits = kActsOnCluster,
           .on_kafka = {write_load_stop},
           .parameters = {topic_parameter(Count::kOptional)},
           .run = stop_load}};
}

}  // namespace brokerlab::lab
