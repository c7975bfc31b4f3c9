// `load start` and `load stop`: traffic in the background, for faults to strike.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "brokerd/base/text.h"
#include "lab/actions/clients/client_options.h"
#include "lab/actions/commands.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/clients/consumer.h"
#include "lab/backends/process/clients/load_worker.h"
#include "lab/backends/process/lock.h"
#include "lab/cluster/files.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kLoadRateMax = 100'000;
constexpr std::size_t kLoadTopicBytesMax = 220;  // The name is part of the names of files.
constexpr std::chrono::seconds kWorkerStartMax{20};
constexpr std::chrono::seconds kWorkerExitMax{3};
constexpr std::chrono::seconds kFirstAcksWaitMax{1};

std::vector<Parameter> load_parameters() {
  return with_producer_parameters(
      {topic_parameter(),
       {"--rate", integer_type(1, kLoadRateMax), "Records a second", Count::kOptional, "100"},
       group_parameter(),
       {"--max-size", size_type(), "Stop once the topic's files have grown by this",
        Count::kOptional, "1GB"},
       timeout_parameter("How long a write may go unanswered before it fails", "5session")});
}

Launch worker_launch(Context& context, const Snapshot& cluster, const Arguments& arguments,
                     EventId event) {
  const std::string& topic = arguments.text("TOPIC");
  Launch launch{.argv = {sibling_program("ctl"), "--lab", context.folder, "load", "worker",
                         fmt::format("--event={}", raw(event))},
                .log = load_path(context.lab(), topic) + ".log"};
  for (const Parameter& parameter : load_parameters()) {
    if (!parameter.name.starts_with("--") || !arguments.has(parameter.name)) continue;
    std::string value = arguments.text(parameter.name);
    if (parameter.name == "--via") value = std::to_string(raw(select_broker(cluster, value).id));
    launch.argv.push_back(parameter.name + "=" + value);
  }
  launch.argv.insert(launch.argv.end(), {"--", topic});
  return launch;
}

// A fault that follows at once must strike a client that has met its brokers.
void await_first_writes(Context& context, const ProcessIdentity& worker, const Launch& launch,
                        const std::string& topic, std::int64_t acks_wanted) {
  const auto report = [&] { return read_load_report(context.lab(), topic); };
  (void)context.wait_until({"the load to start", kWorkerStartMax},
                           [&] { return report() || state_of(worker) == ProcessState::kStopped; });
  if (!report()) {
    kill_process(worker);
    throw std::runtime_error("The load did not start. " +
                             printable(trim(read_file(launch.log).value_or(""))));
  }
  if (context.lab().controls().frozen()) return;
  (void)context.wait_until({"the first acknowledgements", kFirstAcksWaitMax},
                           [&] { return report().value().acked >= acks_wanted; });
  if (report().value().acked == 0) {
    context.console.note("No write has been acknowledged yet. The load will keep trying.");
  }
}

// A reader in a group has a rebalance to go through first.
void await_first_read(Context& context, const std::string& topic) {
  const auto report = [&] { return read_load_report(context.lab(), topic).value(); };
  if (context.lab().controls().frozen() || report().acked == 0) return;
  const Wait wait{"the reader to join its group", member_session(context.lab().units())};
  if (!context.wait_until(wait, [&] { return report().read > 0; })) {
    context.console.note("The reader has been given nothing yet. It will keep trying.");
  }
}

Output start_load(Context& context, const Arguments& arguments) {
  Lab& lab = context.lab();
  const Snapshot cluster = take_snapshot(lab);
  const ClientOptions options = client_options(context, cluster, arguments);
  const std::string& topic = options.topic;
  if (topic.size() > kLoadTopicBytesMax) {
    throw Refused(fmt::format("A load needs a topic whose name has at most {} characters.",
                              kLoadTopicBytesMax));
  }
  const LabLock lock(context);
  refuse_second_load(context, topic);
  make_folder(context.folder + "/clients");
  for (const char* suffix : {".report", ".log"}) remove_tree(load_path(lab, topic) + suffix);
  const std::int64_t rate = arguments.integer("--rate");
  const Event start = load_start_event({topic, rate, options.acks});
  const EventId event = lab.record(start);
  const Launch launch = worker_launch(context, cluster, arguments, event);
  const ProcessIdentity worker = start_background(context, load_name(topic), launch);
  const auto partitions = std::ssize(cluster.topic(topic).partitions);
  await_first_writes(context, worker, launch, topic,
                     std::clamp<std::int64_t>(rate / 10, 1, partitions));
  if (!options.group.empty()) await_first_read(context, topic);
  return {start.text,
          Json::object(
              {{"topic", topic}, {"rate", rate}, {"acks", options.acks}, {"pid", worker.pid}})};
}

Output stop_load(Context& context, const Arguments& arguments) {
  Lab& lab = context.lab();
  std::vector<LoadReport> loads = running_loads(lab);
  if (arguments.has("TOPIC")) {
    const std::string& topic = arguments.text("TOPIC");
    std::erase_if(loads, [&](const LoadReport& load) { return load.topic != topic; });
    if (loads.empty()) (void)take_snapshot(lab).topic(topic);
  }
  for (const LoadReport& ended : loads_at_size_limit(lab)) {
    if (arguments.has("TOPIC") && arguments.text("TOPIC") != ended.topic) continue;
    context.console.note(tell_size_limit(ended));
    remove_tree(load_path(lab, ended.topic) + ".report");
  }
  for (const LoadReport& load : loads) {
    if (const auto worker = find_background(lab, load_name(load.topic))) {
      send_signal(*worker, SIGTERM);
    }
  }
  for (LoadReport& load : loads) {
    stop_background(context, load_name(load.topic), load_drain_time(lab.units()) + kWorkerExitMax);
    load = read_load_report(lab, load.topic).value_or(load);
  }
  return report_stopped_loads(context, loads);
}

}  // namespace

std::vector<Command> load_commands() {
  std::vector<Parameter> of_worker = load_parameters();
  of_worker.push_back({"--event", integer_type(0, INT64_MAX), "Its start", Count::kOptional, "0"});
  return {{.words = "load start",
           .summary = "Start a producer of numbered records, and a reader",
           .example = "load start orders --rate 100 --acks 1",
           .parameters = load_parameters(),
           .check = check_producer_arguments,
           .run = start_load},
          {.words = "load stop",
           .summary = "Stop the load on a topic, or on all",
           .example = "load stop",
           .parameters = {topic_parameter(Count::kOptional)},
           .run = stop_load},
          {.words = "load worker",
           .summary = "Be a load's background process",
           .example = "load worker orders",
           .use = Command::Use::kInternal,
           .parameters = of_worker,
           .run = run_load}};
}

}  // namespace brokerlab::lab
