// start, stop, kill, restart, pause and resume: what can be done to a broker's process.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/ctl.h"
#include "brokerd/zookeeper/registration.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/actions/topics/throttle.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/nodes.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kSignalWaitMax{10};

bool has_process(const BrokerStatus& broker) { return broker.process.has_value(); }

Properties started_with(Context& context, const BrokerStatus& broker) {
  Properties settings = broker.settings;
  settings.merge(context.settings().broker_settings());
  return settings;
}

// A setting in milliseconds that the broker was started with.
Duration timer_of(Context& context, const BrokerStatus& broker, const std::string& key) {
  return Milliseconds(integer_in(started_with(context, broker)[key]).value_or(0));
}

void refuse_if_started_by_hand(const BrokerStatus& broker) {
  if (!broker.started_by_hand()) return;
  throw Refused(fmt::format(
      "Broker {} was started by hand, so ctl does not have its settings. Run brokerd with its "
      "server.properties again.",
      broker.id));
}

void wait_for_old_session(Context& context, BrokerId id) {
  const Snapshot cluster = context.snapshot();
  const BrokerStatus* const broker = cluster.find(id);
  if (broker == nullptr || !broker->session) return;
  if (cluster.faults.outage) {
    throw Refused(fmt::format(
        "Broker {}'s old session cannot end while the registry is out. Run `ctl heal` first.", id));
  }
  // A real ZooKeeper does not end a session the moment that it is overdue.
  const Wait wait{fmt::format("broker {}'s old session to end", id),
                  broker->session->left + broker->session->timeout, true};
  const auto ended = [&] { return !context.snapshot().broker(id).session; };
  if (context.wait_until(wait, ended)) return;
  throw Refused(fmt::format(
      "Broker {}'s session has not ended: the registry is out, or another process has that id.",
      id));
}

// Why a new process cannot start to serve while the present faults last, or "" if it can.
std::string obstacle_to_serving(const Snapshot& cluster, const BrokerStatus& broker) {
  if (broker.state == ProcessState::kPaused) return "it has been paused";
  const auto* const disk = cluster.faults.find(shm::Fault::Kind::kDiskSlow, raw(broker.id));
  if (disk != nullptr && broker.registered && Duration{disk->delay_ns} >= broker.session->timeout) {
    return "its disk is too slow";
  }
  if (!broker.view) return "";
  if (!cluster.faults.reaches_registry(raw(broker.id))) return "it cannot reach the registry";
  const BrokerStatus* const controller = cluster.find(cluster.controller);
  if (broker.view->state == BrokerState::kRunning && controller && cluster.beats(*controller) &&
      cluster.faults.find_cut(raw(controller->id), raw(broker.id)) != nullptr) {
    return "the controller cannot reach it";
  }
  return "";
}

void start_brokers(Context& context, const std::vector<BrokerPlan>& plans, bool at_once) {
  context.lifecycle().upgrade_settings(context);
  if (!at_once) {
    for (const BrokerPlan& plan : plans) wait_for_old_session(context, plan.id);
  }
  Launcher launcher(context);
  BrokerList ids;
  for (const BrokerPlan& plan : plans) {
    launcher.launch(plan, EventId::kNone);
    ids.push_back(plan.id);
  }
  launcher.wait_until(name_brokers(ids) + " to serve", [](const auto& cluster, const auto& broker) {
    return broker.serves() || !obstacle_to_serving(cluster, broker).empty();
  });
  resume_throttle_lifters(context);
  const Snapshot cluster = context.snapshot();
  for (const BrokerId id : ids) {
    const std::string obstacle = obstacle_to_serving(cluster, cluster.broker(id));
    if (obstacle.empty()) continue;
    context.console.note(fmt::format("Broker {} does not serve yet: {}.", id, obstacle));
    if (cluster.faults.reaches_registry(raw(id)) || cluster.broker(id).session) continue;
    context.console.note(fmt::format(
        "Unless it can within {}, it exits (zookeeper.connection.timeout.ms).",
        format_duration(zookeeper::connection_timeout(started_with(context, cluster.broker(id))))));
  }
}

Type port_type() {
  const auto check = [](const std::string& text) {
    if (text != "auto") integer_type(1, UINT16_MAX).check(text);
  };
  return {"PORT", check, true};
}

Output run_start(Context& context, const Arguments& arguments) {
  Snapshot cluster = context.snapshot();
  BrokerList added;
  for (const std::string& selector : arguments.all("BROKER")) {
    for (const BrokerId id : match_brokers(cluster, selector)) {
      if (cluster.find(id) == nullptr && !contains(added, id)) added.push_back(id);
    }
  }
  for (const BrokerId id : added) cluster.brokers.push_back({.id = id});
  const BrokerList targets =
      select_targets(context, cluster, arguments, std::not_fn(has_process), "is already running");
  if (arguments.has("--port") && targets.size() > 1) {
    throw BadUsage("Brokers cannot share a --port. Start them one at a time.");
  }
  BrokerPlan plan{.changes = parse_settings(arguments.all("--set"))};
  note_inert_settings(context, plan.changes);
  if (arguments.has("--port")) {
    plan.port =
        static_cast<std::int32_t>(parse_integer(arguments.text("--port")).value_or(kAnyNewPort));
  }
  if (arguments.has("--rack")) plan.changes["broker.rack"] = arguments.text("--rack");
  std::vector<BrokerPlan> plans;
  for (const BrokerId id : targets) {
    if (!contains(added, id)) refuse_if_started_by_hand(cluster.broker(id));
    plan.id = id;
    plans.push_back(plan);
  }
  start_brokers(context, plans, arguments.has("--now"));
  return report_action("Started", targets);
}

void refuse_if_paused(const BrokerStatus& broker) {
  if (broker.state != ProcessState::kPaused) return;
  throw Refused(
      fmt::format("Broker {0} is paused, so it cannot shut itself down. Use `ctl resume {0}` or "
                  "`ctl kill {0}`.",
                  broker.id));
}

void stop_broker(Context& context, const BrokerStatus& broker) {
  constexpr int kControlledShutdownTries = 3;
  const EventId cause = record_action(context, event::Stop{}, broker.id, "was told to shut down.");
  context.nodes().signal(broker, Signal::kShutDown, cause);
  const Duration each_try = timer_of(context, broker, "controller.socket.timeout.ms") +
                            timer_of(context, broker, "controlled.shutdown.retry.backoff.ms");
  const Wait wait{fmt::format("broker {} to hand over its partitions", broker.id),
                  (kControlledShutdownTries + 1) * each_try + kSignalWaitMax};
  const auto gone = [&] { return context.nodes().present_state(broker) == ProcessState::kStopped; };
  if (context.wait_until(wait, gone)) return;
  throw Refused(
      fmt::format("Broker {0} is still shutting down. To end it now: ctl kill {0}", broker.id));
}

Output run_stop(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets =
      select_targets(context, cluster, arguments, has_process, "is already down");
  for (const BrokerId id : targets) refuse_if_paused(cluster.broker(id));
  // The brokers stop one after another. If they stopped together, a race would decide which stays
  // in an ISR.
  for (const BrokerId id : targets) stop_broker(context, cluster.broker(id));
  return report_action("Stopped", targets);
}

Output run_restart(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  for (const BrokerId id : targets) {
    refuse_if_paused(cluster.broker(id));
    refuse_if_started_by_hand(cluster.broker(id));
  }
  for (const BrokerId id : targets) {
    if (cluster.broker(id).process) stop_broker(context, cluster.broker(id));
    start_brokers(context, {{.id = id}}, false);
  }
  return report_action("Restarted", targets);
}

// Reminds the class that the cluster notices nothing until the sessions end.
std::string session_reminder(const Snapshot& cluster, const BrokerList& silenced) {
  Duration longest{};
  for (const BrokerId id : silenced) {
    if (const auto& session = cluster.broker(id).session) {
      longest = std::max(longest, session->left);
    }
  }
  if (longest == Duration::zero() || cluster.faults.outage) return "";
  return fmt::format("{} in {}.", silenced.size() == 1 ? "Its session ends" : "Their sessions end",
                     format_duration(longest));
}

Output run_kill(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets =
      select_targets(context, cluster, arguments, has_process, "is already down");
  kill_brokers(context, cluster, targets, event::Kill{}, "was killed.");
  return report_action("Killed", targets, session_reminder(cluster, targets));
}

void wait_until_none_is(Context& context, const Snapshot& cluster, const BrokerList& brokers,
                        ProcessState old_state) {
  const auto changed = [&](BrokerId id) {
    return context.nodes().present_state(cluster.broker(id)) != old_state;
  };
  const Wait wait{"the signal to take effect", kSignalWaitMax};
  if (context.wait_until(wait, [&] { return std::ranges::all_of(brokers, changed); })) return;
  throw std::runtime_error("The signal has had no effect. Is a debugger attached to the broker?");
}

Output run_pause(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto runs = [](const BrokerStatus& each) { return each.state == ProcessState::kRunning; };
  const BrokerList targets = select_targets(context, cluster, arguments, runs, "is not running");
  for (const BrokerId id : targets) {
    blame_silence(context, cluster, id, record_action(context, event::Pause{}, id, "was paused."));
    context.nodes().signal(cluster.broker(id), Signal::kPause, EventId::kNone);
  }
  wait_until_none_is(context, cluster, targets, ProcessState::kRunning);
  return report_action("Paused", targets, session_reminder(cluster, targets));
}

Output run_resume(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto paused = [](const BrokerStatus& each) { return each.state == ProcessState::kPaused; };
  const BrokerList targets = select_targets(context, cluster, arguments, paused, "is not paused");
  for (const BrokerId id : targets) {
    const BrokerStatus& broker = cluster.broker(id);
    record_action(context, event::Resume{}, id, "was resumed.");
    // SIGCONT wakes it before the call returns, and a trap may well pause it again at once.
    context.nodes().signal(broker, Signal::kResume, EventId::kNone);
    const shm::Fault* const cut = cluster.faults.find_cut(raw(id), shm::kRegistry);
    context.nodes().blame(broker, cut ? cut->cause : EventId::kNone);
  }
  return report_action("Resumed", targets);
}

Command process_command(std::string words, std::string summary, std::string example,
                        Output (*run)(Context&, const Arguments&), void (*write)(Recipe&)) {
  return {.words = std::move(words),
          .summary = std::move(summary),
          .example = std::move(example),
          .traits = kActsOnCluster,
          .on_kafka = {write},
          .parameters = {brokers_parameter()},
          .run = run};
}

}  // namespace

std::vector<Command> broker_commands() {
  return {
      {.words = "start",
       .summary = "Start stopped brokers; an unused id adds one",
       .example = "start 4 --rack b",
       .traits = kActsOnCluster,
       .on_kafka = {write_start},
       .parameters = {brokers_parameter(),
                      {"--port", port_type(), "Listen here from now on; auto is any free port"},
                      {"--rack", rack_type(), "Its rack from now on"},
                      {"--now", flag_type(), "Do not wait for its old session to end"},
                      set_parameter("One of its settings from now on")},
       .run = run_start},
      process_command("stop", "Shut brokers down cleanly, one after another (SIGTERM)", "stop 2",
                      run_stop, write_stop),
      process_command("kill", "Crash brokers (SIGKILL)", "kill leader:orders-0", run_kill,
                      write_kill),
      process_command("restart", "Stop and start brokers, one after another", "restart all",
                      run_restart, write_restart),
      process_command("pause", "Halt brokers as a long garbage collection does (SIGSTOP)",
                      "pause controller", run_pause, write_pause),
      process_command("resume", "Let paused brokers go on (SIGCONT)", "resume all", run_resume,
                      write_resume),
  };
}

}  // namespace brokerlab::lab
