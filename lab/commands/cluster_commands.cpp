// up, down and bootstrap.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/brokers/launcher.h"
#include "lab/brokers/shutdown.h"
#include "lab/cluster/broker_folder.h"
#include "lab/cluster/lock.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/commands/commands.h"
#include "lab/groups/offsets_topic.h"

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
  if (arguments.has("--controller") && arguments.has("--brokers") &&
      arguments.integer("--controller") > arguments.integer("--brokers")) {
    throw BadUsage("--controller must be one of the brokers, whose ids run from 1 to --brokers.");
  }
}

// The brokers that a stopped lab has, or that a new one gets, with the controller first.
BrokerList brokers_to_start(Context& context, const Arguments& arguments) {
  BrokerList brokers;
  if (is_lab(context.folder)) {
    const Snapshot cluster = take_snapshot(context.lab());
    if (std::ranges::any_of(cluster.brokers, [](const auto& each) { return !!each.process; })) {
      throw Refused(fmt::format(
          "The lab in {} is already up. `ctl start all` starts its stopped brokers, and "
          "`ctl down` stops it.",
          printable(context.folder)));
    }
    brokers = brokers_with_folders(context.lab());
  }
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

// Stores what was chosen, and returns the broker settings that this changes.
Properties store_choices(Context& context, const Arguments& arguments, std::size_t broker_count) {
  LabSettings settings;
  if (is_lab(context.folder)) {
    settings = read_lab_settings(context.folder);
  } else if (context.any_ports) {
    settings.ports = "auto";
  }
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
  write_lab_settings(context.folder, settings);
  context.close_lab();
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
  // Every folder first, so that an `up` that fails half-way does not leave a smaller lab.
  for (const BrokerPlan& plan : plans) launcher.configure(plan);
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
}

Output run_up(Context& context, const Arguments& arguments) {
  make_folder(context.folder);
  const LabLock lock(context);
  const BrokerList brokers = brokers_to_start(context, arguments);
  const Properties changes = store_choices(context, arguments, brokers.size());
  Lab& lab = context.lab();
  const EventId cause = lab.record(
      {.kind = "lab-up",
       .text = fmt::format("The lab was brought up, with {} timing.", lab.settings().timing)});
  clear_leftovers(lab, cause);  // From a crash, a reboot or `kill all`.
  try {
    start_cluster(context, plan_brokers(brokers, changes, arguments), cause);
  } catch (const std::runtime_error&) {
    shut_down(context);
    throw;
  }
  const Snapshot cluster = take_snapshot(lab);
  return {
      fmt::format("{} up at {}\nBroker {} is the controller. Timing is {}: a session lasts {}.",
                  counted(std::ssize(brokers), "broker"), cluster.bootstrap(), cluster.controller,
                  lab.settings().timing, format_duration(lab.units().session)),
      Json::object({{"lab", context.folder},
                    {"brokers", cluster.live()},
                    {"controller", cluster.controller},
                    {"bootstrap", cluster.bootstrap()},
                    {"timing", lab.settings().timing}})};
}

Output run_down(Context& context, const Arguments& arguments) {
  const bool purging = arguments.has("--purge");
  const Json json = Json::object({{"lab", context.folder}, {"purged", purging}});
  const std::string folder = printable(context.folder);
  if (!path_exists(context.folder)) return {"There is no lab in " + folder + ".", json};
  if (!is_lab(context.folder)) {
    throw Refused(folder + " is not a lab, so it was left as it is. Check --lab.");
  }
  if (purging) {
    purge(context);
    return {"Deleted the lab in " + folder + ".", json};
  }
  shut_down(context);
  return {"The lab is down and its data is kept. `ctl up` brings it back.", json};
}

Output run_bootstrap(Context& context, const Arguments&) {
  const std::string addresses = take_snapshot(context.lab()).bootstrap();
  return {addresses, Json::object({{"bootstrap", addresses}})};
}

}  // namespace

std::vector<Command> cluster_commands() {
  return {
      {.words = "up",
       .summary = "Start a cluster, or bring a stopped one back",
       .example = "up --brokers 3 --set min.insync.replicas=2",
       .parameters = {{"--brokers", integer_type(1, kBrokersAtUpMax), "How many", {}, "3"},
                      {"--timing", choice_type(timing_names()),
                       "Sessions of 6 s, 0.6 s or 18 s (default class)"},
                      {"--ports", choice_type({"classic", "auto"}),
                       "Insist on 19092, 29092..., or take any"},
                      {"--racks", racks_type(), "Dealt out to the brokers in turn"},
                      {"--controller", integer_type(0, kBrokerIdMax),
                       "The broker to start first (default 1)"},
                      set_parameter("A setting for every broker")},
       .check = check_up,
       .run = run_up},
      {.words = "down",
       .summary = "Stop everything and keep the data",
       .example = "down --purge",
       .parameters = {{"--purge", flag_type(), "Also delete the lab's folder"}},
       .run = run_down},
      {.words = "bootstrap",
       .summary = "Print the brokers' addresses, for a client",
       .example = "bootstrap",
       .use = Command::Use::kLooks,
       .run = run_bootstrap},
  };
}

}  // namespace brokerlab::lab
