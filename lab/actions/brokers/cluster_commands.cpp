// up, down and bootstrap.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/settings.h"
#include "brokerd/events/ctl.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/actions/commands.h"
#include "lab/actions/topics/throttle.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr int kBrokersAtUpMax = 64;

Type racks_type() {
  return {"A,B,C", [](const std::string& text) {
            for (const std::string_view rack : split(text, ',')) {
              rack_type().check(std::string(trim(rack)));
            }
          }};
}

void check_up(const Arguments& arguments) {
  if (arguments.has("--allow-other-users") && arguments.has("--refuse-other-users")) {
    throw BadUsage("Give only one of --allow-other-users and --refuse-other-users.");
  }
  if (arguments.has("--controller") && arguments.has("--brokers") &&
      arguments.integer("--controller") > arguments.integer("--brokers")) {
    throw BadUsage("--controller must be one of the brokers, whose ids run from 1 to --brokers.");
  }
}

void refuse_if_up(Context& context) {
  const auto has_process = [](const BrokerStatus& broker) { return broker.process.has_value(); };
  if (!context.has_lab() || std::ranges::none_of(context.snapshot().brokers, has_process)) return;
  throw Refused(
      fmt::format("The lab{} is already up. `ctl start all` starts its stopped brokers, and "
                  "`ctl down` stops it.",
                  context.throwaway ? "" : " in " + printable(context.folder)));
}

// `brokers` are the brokers of a stopped lab. If there are none, the lab gets new ones. The
// controller comes first.
BrokerList brokers_in_starting_order(BrokerList brokers, const Arguments& arguments) {
  const std::int64_t count = arguments.integer("--brokers");
  if (brokers.empty()) {
    for (std::int32_t id = 1; id <= count; ++id) brokers.push_back(BrokerId{id});
  } else if (arguments.has("--brokers") && count != std::ssize(brokers)) {
    throw Refused(
        fmt::format("This lab has {}. Leave out --brokers to get them back, or begin afresh after "
                    "`ctl down --purge`.",
                    counted(std::ssize(brokers), "broker")));
  }
  if (!arguments.has("--controller")) return brokers;
  const auto first =
      std::ranges::find(brokers, static_cast<BrokerId>(arguments.integer("--controller")));
  if (first == brokers.end()) {
    throw BadUsage(fmt::format("--controller must be one of {}.", name_brokers(brokers)));
  }
  std::rotate(brokers.begin(), first, first + 1);
  return brokers;
}

// Writes the options of `up` into `settings`, and returns the broker settings that this changes.
Properties apply_choices(Context& context, const Arguments& arguments, std::size_t broker_count,
                         LabSettings& settings) {
  if (arguments.has("--ports")) settings.ports = arguments.text("--ports");
  Properties changes = parse_settings(arguments.all("--set"));
  note_inert_settings(context, changes);
  for (const auto& [key, value] : changes) settings.overrides[key] = value;
  for (const auto& [key, value] : fit_offsets_topic(context, settings.overrides, broker_count)) {
    changes[key] = settings.overrides[key] = value;
  }
  if (context.timing || arguments.has("--timing")) {
    settings.timing = context.timing ? *context.timing : arguments.text("--timing");
    changes = settings.broker_settings();
  }
  return changes;
}

// Stores what was chosen, and returns the broker settings that this changes.
Properties store_choices(Context& context, const Arguments& arguments, std::size_t broker_count) {
  LabSettings settings;
  if (context.has_lab()) {
    settings = context.settings();
  } else if (context.any_ports) {
    settings.ports = "auto";
  }
  Properties changes = apply_choices(context, arguments, broker_count, settings);
  // We check before storing, because a stored conflict would stop every later `up` too.
  const Conflicts conflicts = conflicts_at_start(settings.broker_settings());
  if (!conflicts.empty()) throw Refused(conflicts.front().text);
  std::optional<bool> serves_other_users;
  if (arguments.has("--allow-other-users")) serves_other_users = true;
  if (arguments.has("--refuse-other-users")) serves_other_users = false;
  context.lifecycle().store_settings(context, settings, serves_other_users);
  return changes;
}

std::vector<BrokerPlan> plan_brokers(const BrokerList& brokers, const Properties& changes,
                                     const Arguments& arguments) {
  std::vector<BrokerPlan> plans;
  for (const BrokerId id : brokers) {
    BrokerPlan& plan = plans.emplace_back(BrokerPlan{.id = id, .changes = changes});
    if (!arguments.has("--racks")) continue;
    const auto racks = split(arguments.text("--racks"), ',');
    const auto rank = std::ranges::count_if(brokers, [&](BrokerId other) { return other < id; });
    plan.changes["broker.rack"] = trim(racks[rank % racks.size()]);
  }
  return plans;
}

void start_cluster(Context& context, const std::vector<BrokerPlan>& plans, EventId cause) {
  Launcher launcher(context);
  launcher.configure_all(plans);
  launcher.launch(plans.front(), cause);
  launcher.wait_until(fmt::format("broker {} to become the controller", plans.front().id),
                      [](const Snapshot& cluster, const BrokerStatus& one) {
                        return cluster.controller == one.id;
                      });
  for (std::size_t i = 1; i < plans.size(); ++i) launcher.launch(plans[i], cause);
  launcher.wait_until("the brokers to serve", [&](const Snapshot&, const BrokerStatus& broker) {
    return broker.serves() && broker.view->live_brokers.size() >= plans.size() &&
           !broker.view->controller_busy && broker.view->undelivered.empty();
  });
  resume_throttle_lifters(context);
}

// Lines that say how ZooKeeper's ticks change the length of a session, or "" if sessions are exact.
std::string describe_ticks(const Properties& settings) {
  const Duration asked = Settings(settings).milliseconds(kSessionTimeoutKey);
  const auto [timeout, beat_interval, tick] = io::grant_session(asked, io::registry_tick(settings));
  if (tick == Duration::zero()) return "";
  std::string text;
  if (timeout != asked) {
    text = fmt::format("\nYou asked for {}, but ZooKeeper grants only 2 to 20 ticks of {}.",
                       format_duration(asked), format_duration(tick));
  }
  return text +
         fmt::format("\nAs in ZooKeeper, a session ends {} to {} after its broker falls silent.",
                     format_duration(timeout - beat_interval), format_duration(timeout + tick));
}

Output report_up(Context& context, const BrokerList& brokers) {
  const Snapshot cluster = context.snapshot();
  return {
      fmt::format("{} up at {}\nBroker {} is the controller. Timing is {}: a session lasts {}.{}",
                  counted(std::ssize(brokers), "broker"), cluster.bootstrap(), cluster.controller,
                  context.settings().timing, format_duration(context.units().session),
                  describe_ticks(context.settings().broker_settings())),
      Json::object({{"lab", context.folder},
                    {"brokers", cluster.live()},
                    {"controller", cluster.controller},
                    {"bootstrap", cluster.bootstrap()},
                    {"timing", context.settings().timing}})};
}

void shut_down(Context& context) {
  context.lifecycle().shut_down(context,
                                {.what = event::LabDown{}, .text = "The lab was shut down."});
}

Output run_up(Context& context, const Arguments& arguments) {
  const LabLock lock(context, LabLock::Needs::kFolder);
  context.lifecycle().prepare_for_up(context);
  refuse_if_up(context);
  const BrokerList stored = context.has_lab() ? context.nodes().configured() : BrokerList();
  const BrokerList brokers = brokers_in_starting_order(stored, arguments);
  context.lifecycle().upgrade_settings(context);
  const Properties changes = store_choices(context, arguments, brokers.size());

  const EventId cause = context.record(
      {.what = event::LabUp{},
       .text = fmt::format("The lab was brought up, with {} timing.", context.settings().timing)});
  context.lifecycle().clear_leftovers(cause);  // Left by a crash, a reboot or `kill all`.
  try {
    start_cluster(context, plan_brokers(brokers, changes, arguments), cause);
  } catch (const std::runtime_error&) {
    shut_down(context);
    throw;
  }
  return report_up(context, brokers);
}

Output run_down(Context& context, const Arguments& arguments) {
  using Contents = Lifecycle::Contents;
  const bool purging = arguments.has("--purge");
  const Json json = Json::object({{"lab", context.folder}, {"purged", purging}});
  const std::string folder = printable(context.folder);
  const LabLock lock(context, LabLock::Needs::kNothing);
  const Contents contents = lock.is_held() ? context.lifecycle().contents() : Contents::kNothing;
  const bool deletes = purging || contents == Contents::kHalfDeletedLab;
  if (deletes && lock.is_held()) context.lifecycle().purge(context);
  if (contents == Contents::kNothing) return {"There is no lab in " + folder + ".", json};
  if (deletes) return {"Deleted the lab in " + folder + ".", json};
  shut_down(context);
  return {"The lab is down and its data is kept. `ctl up` brings it back.", json};
}

Output run_bootstrap(Context& context, const Arguments&) {
  const std::string addresses = context.snapshot().bootstrap();
  if (addresses.empty()) {
    throw Refused(
        "No broker of this lab runs, and none has a port of its own any more. `ctl up` finds them "
        "new ones.");
  }
  return {addresses, Json::object({{"bootstrap", addresses}})};
}

}  // namespace

std::vector<Command> cluster_commands() {
  return {
      {.words = "up",
       .summary = "Start a cluster, or bring a stopped one back",
       .example = "up --brokers 3 --set min.insync.replicas=2",
       .traits = {.on_page = true},
       .on_kafka = {write_up},
       .parameters = {{"--brokers", integer_type(1, kBrokersAtUpMax), "How many", {}, "3"},
                      {"--timing", choice_type(timing_names()),
                       "Sessions of 6 s, 0.6 s or 18 s (default class)"},
                      {"--ports", choice_type({"classic", "auto"}),
                       "Require 19092, 29092..., or take any"},
                      {"--racks", racks_type(), "Given to the brokers in turn"},
                      {"--controller", integer_type(0, kBrokerIdMax),
                       "The broker to start first (default 1)"},
                      set_parameter("A setting for every broker"),
                      {"--allow-other-users", flag_type(), "Serve anyone who can reach a port"},
                      {"--refuse-other-users", flag_type(), "Serve only you and root (default)"}},
       .check = check_up,
       .run = run_up},
      {.words = "down",
       .summary = "Stop everything and keep the data",
       .example = "down --purge",
       .on_kafka = {write_down},
       .parameters = {{"--purge", flag_type(), "Also delete the lab's folder"}},
       .run = run_down},
      {.words = "bootstrap",
       .summary = "Print the brokers' addresses, for a client",
       .example = "bootstrap",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .run = run_bootstrap},

  };
}

}  // namespace brokerlab::lab
