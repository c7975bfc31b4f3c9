// start, stop, kill, restart, pause and resume: what can be done to a node's process.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/ctl.h"
#include "brokerd/wire/error.h"
#include "brokerd/zookeeper/registration.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/actions/topics/throttle.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kSignalWaitMax{10};
// In KRaft mode, a start or a stop that needs no timer and no controller is over by then.
constexpr Milliseconds kUnaidedChangeMax{500};
constexpr const char* kFrozenObstacle = "the lab's clock is frozen";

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
      "{} {} was started by hand, so ctl does not have its settings. Run brokerd with its "
      "server.properties again.",
      broker.is_broker ? "Broker" : "Controller", broker.id));
}

void wait_for_old_session(Context& context, BrokerId id) {
  const Snapshot cluster = context.snapshot();
  const BrokerStatus* const broker = cluster.find(id);
  if (broker == nullptr || !broker->session) return;
  if (cluster.sessions_stand_still()) {
    throw Refused(fmt::format(
        "Broker {}'s old session cannot end while the registry is out. Run `ctl heal` first.", id));
  }
  // A real ZooKeeper does not end a session the moment that it is overdue, and a new KRaft
  // controller begins it again.
  const Wait wait{fmt::format("broker {}'s old session to end", id),
                  broker->session->left + (cluster.is_kraft() ? 3 : 1) * broker->session->timeout,
                  true};
  const auto ended = [&] { return !context.snapshot().broker(id).session; };
  if (context.wait_until(wait, ended)) return;
  throw Refused(fmt::format("Broker {}'s session has not ended: {}another process has that id.", id,
                            cluster.is_kraft() ? "it seems that " : "the registry is out, or "));
}

bool is_ready(const Snapshot& cluster, const BrokerStatus& node) {
  if (!cluster.is_kraft()) return node.serves();
  return has_replayed_changes(cluster, node) && cluster.controller != kNoBroker &&
         node.quorum()->leader == cluster.controller && (!node.is_broker || node.serves());
}

// The rest of obstacle_to_serving, in KRaft mode.
std::string obstacle_in_kraft_mode(const Snapshot& cluster, const BrokerStatus& node) {
  if (is_ready(cluster, node)) return "";
  if (const auto obstacle = obstacle_to_controller(cluster, node)) return *obstacle;
  const auto is_slow = [&](BrokerId id) {
    const auto* const link = cluster.faults.find(shm::Fault::Kind::kSlow, raw(id));
    if (link == nullptr) return false;
    return Duration{link->delay_ns} >= kUnaidedChangeMax ||
           is_delayed_past(cluster, cluster.broker(id), "broker.heartbeat.interval.ms");
  };
  if (is_slow(node.id)) return "its network is slow";
  const bool is_leader_slow = cluster.controller != kNoBroker && is_slow(cluster.controller);
  return is_leader_slow ? "the active controller's network is slow" : "";
}

// Why a new process cannot start to serve while the present faults last, or "" if it can.
std::string obstacle_to_serving(const Snapshot& cluster, const BrokerStatus& broker) {
  if (broker.state == ProcessState::kPaused) return "it has been paused";
  const auto* const disk = cluster.faults.find(shm::Fault::Kind::kDiskSlow, raw(broker.id));
  if (cluster.is_kraft()) {
    if (disk != nullptr && Duration{disk->delay_ns} >= kUnaidedChangeMax) return "its disk is slow";
    return broker.view ? obstacle_in_kraft_mode(cluster, broker) : "";
  }
  if (disk != nullptr && broker.registered && broker.session &&
      Duration{disk->delay_ns} >= broker.session->timeout) {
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

// A broker that cannot register gives up after a while.
void note_time_to_register(Context& context, const Snapshot& cluster, const BrokerStatus& broker) {
  const char* key = "zookeeper.connection.timeout.ms";
  Duration limit{};
  if (cluster.is_kraft()) {
    if (!broker.is_broker || !obstacle_to_controller(cluster, broker)) return;
    key = "initial.broker.registration.timeout.ms";
    limit = timer_of(context, broker, key);
  } else {
    if (cluster.faults.reaches_registry(raw(broker.id)) || broker.session) return;
    limit = zookeeper::connection_timeout(started_with(context, broker));
  }
  context.console.note(fmt::format("Unless it can {}within {}, it exits ({}).",
                                   cluster.is_kraft() ? "register " : "", format_duration(limit),
                                   key));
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
  const Duration began = context.client_time();
  const auto obstacle_to = [&](const Snapshot& cluster, const BrokerStatus& node) -> std::string {
    std::string obstacle = obstacle_to_serving(cluster, node);
    if (!obstacle.empty() || !cluster.is_kraft() || is_ready(cluster, node)) return obstacle;
    if (at_once && waits_for_old_session(node)) {
      return fmt::format("until its old session ends in {}, the controller refuses it with {}",
                         format_duration(node.session->left),
                         to_string(Error::kDuplicateBrokerRegistration));
    }
    return cluster.frozen && context.client_time() - began > kUnaidedChangeMax ? kFrozenObstacle
                                                                               : "";
  };
  launcher.wait_until(context.snapshot().name(ids) + " to serve",
                      [&](const auto& cluster, const auto& node) {
                        return is_ready(cluster, node) || !obstacle_to(cluster, node).empty();
                      });
  resume_throttle_lifters(context);
  const Snapshot cluster = context.snapshot();
  for (const BrokerId id : ids) {
    const std::string obstacle = obstacle_to(cluster, cluster.broker(id));
    if (obstacle.empty()) continue;
    context.console.note(
        fmt::format("{} does not serve yet: {}.", capitalized(cluster.name(id)), obstacle));
    note_time_to_register(context, cluster, cluster.broker(id));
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
  check_node_settings(context, plan.changes, cluster.mode);
  if (arguments.has("--port")) {
    plan.port =
        static_cast<std::int32_t>(parse_integer(arguments.text("--port")).value_or(kAnyNewPort));
  }
  if (arguments.has("--rack")) plan.changes["broker.rack"] = arguments.text("--rack");
  std::vector<BrokerPlan> plans;
  for (const BrokerId id : targets) {
    if (!contains(added, id)) refuse_if_started_by_hand(cluster.broker(id));
    if (!cluster.broker(id).is_broker && (arguments.has("--port") || arguments.has("--rack"))) {
      throw Refused(fmt::format(
          "--port and --rack are for brokers. Controller {} has no rack, and every node has its "
          "address in controller.quorum.voters.",
          id));
    }
    if (cluster.is_kraft() && !cluster.broker(id).is_voter &&
        plan.changes.contains(kKraftSessionKey)) {
      context.console.note(
          fmt::format("Only the active controller reads {}, so it changes nothing on broker {}.",
                      kKraftSessionKey, id));
    }
    plan.id = id;
    plans.push_back(plan);
  }
  if (cluster.is_kraft() && !added.empty() && added.front() > cluster.voters().back()) {
    context.console.note(fmt::format("The controllers stay {}. A new id always adds a broker.",
                                     to_string(cluster.voters())));
  }
  start_brokers(context, plans, arguments.has("--now"));
  return report_action(cluster, "Started", targets);
}

void refuse_if_paused(const BrokerStatus& broker) {
  if (broker.state != ProcessState::kPaused) return;
  throw Refused(
      fmt::format("{1} {0} is paused, so it cannot shut itself down. Use `ctl resume {0}` or "
                  "`ctl kill {0}`.",
                  broker.id, broker.is_broker ? "Broker" : "Controller"));
}

// A KRaft broker exits only when the active controller lets it, or after five minutes.
void await_release(Context& context, const BrokerStatus& node) {
  const Duration began = context.client_time();
  const std::string name = context.settings().name(node.id);
  std::optional<std::string> obstacle;
  bool is_gone = false;
  const Wait wait{name + (node.is_broker ? " to hand over its partitions" : " to stop"),
                  4 * context.units().session + kSignalWaitMax};
  (void)context.wait_until(wait, [&] {
    const Snapshot cluster = context.snapshot();
    const BrokerStatus& present = cluster.broker(node.id);
    is_gone = context.nodes().present_state(node) == ProcessState::kStopped;
    if (is_gone || context.client_time() - began < kUnaidedChangeMax) return is_gone;
    const bool needs_controller = node.is_broker && present.view &&
                                  present.view->state == BrokerState::kPendingControlledShutdown;
    if (needs_controller) obstacle = obstacle_to_controller(cluster, present);
    if (cluster.frozen) obstacle = kFrozenObstacle;
    return obstacle.has_value();
  });
  if (is_gone) return;
  std::string reason;
  if (obstacle == kFrozenObstacle) {
    reason = fmt::format(" It cannot finish while {}.", *obstacle);
  } else if (obstacle) {
    reason = fmt::format(
        " It waits up to 5 minutes for the active controller to let it go, but {}.", *obstacle);
  }
  throw Refused(fmt::format("{} is still shutting down.{} To end it now: ctl kill {}",
                            capitalized(name), reason, node.id));
}

void stop_broker(Context& context, const BrokerStatus& broker) {
  constexpr int kControlledShutdownTries = 3;
  const EventId cause = record_action(context, event::Stop{}, broker.id, "was told to shut down.");
  context.nodes().signal(broker, Signal::kShutDown, cause);
  if (context.settings().is_kraft()) return await_release(context, broker);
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
  return report_action(cluster, "Stopped", targets);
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
  return report_action(cluster, "Restarted", targets);
}

// Reminds the class that the cluster notices nothing until the sessions end.
std::string session_reminder(const Snapshot& cluster, const BrokerList& silenced) {
  Duration longest{};
  for (const BrokerId id : silenced) {
    if (const auto& session = cluster.broker(id).session) {
      longest = std::max(longest, session->left);
    }
  }
  if (longest == Duration::zero() || cluster.sessions_stand_still()) return "";
  return fmt::format("{} in {}.", silenced.size() == 1 ? "Its session ends" : "Their sessions end",
                     format_duration(longest));
}

// `before` is the cluster before these nodes fell silent.
std::string what_follows(Context& context, const Snapshot& before, const BrokerList& silenced) {
  if (!before.is_kraft()) return session_reminder(before, silenced);
  const Snapshot cluster = context.snapshot();
  if (const auto obstacle = quorum_obstacle(cluster))
    return fmt::format("No leader or ISR can change now: {}.", *obstacle);
  if (!contains(silenced, before.controller)) return session_reminder(before, silenced);
  return fmt::format(
      "The other controllers notice within {}, and elect a successor.",
      format_duration(timer_of(context, cluster.controllers.front(), kFetchTimeoutKey)));
}

Output run_kill(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets =
      select_targets(context, cluster, arguments, has_process, "is already down");
  kill_brokers(context, cluster, targets, event::Kill{}, "was killed.");
  return report_action(cluster, "Killed", targets, what_follows(context, cluster, targets));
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
  return report_action(cluster, "Paused", targets, what_follows(context, cluster, targets));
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
  return report_action(cluster, "Resumed", targets);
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
