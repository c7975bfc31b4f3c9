// up, down and bootstrap.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/io/peer_check.h"
#include "lab/actions/brokers/bring_up.h"
#include "lab/actions/commands.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/keeper.h"
#include "lab/backends/process/known_labs.h"
#include "lab/backends/process/lock.h"
#include "lab/backends/process/old_settings.h"
#include "lab/backends/process/shutdown.h"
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
    clear_half_made_brokers(context.lab());
    brokers = brokers_with_folders(context.lab());
  }
  return brokers_in_starting_order(brokers, arguments);
}

// Stores what was chosen, and returns the broker settings that this changes.
Properties store_choices(Context& context, const Arguments& arguments, std::size_t broker_count) {
  LabSettings settings;
  if (is_lab(context.folder)) {
    settings = read_lab_settings(context.folder);
  } else if (context.any_ports) {
    settings.ports = "auto";
  }
  Properties changes = apply_choices(context, arguments, broker_count, settings);
  // Once stored, a conflict would stop every later `up` too.
  const Conflicts conflicts = conflicts_at_start(settings.broker_settings());
  if (!conflicts.empty()) throw Refused(conflicts.front().text);
  write_lab_settings(context.folder, settings);
  mark_settings_checked(context.folder);
  const std::string other_users = io::other_users_file({context.folder});
  if (arguments.has("--allow-other-users")) replace_file(other_users, "");
  if (arguments.has("--refuse-other-users")) remove_tree(other_users);
  if (!context.any_ports) remember_lab(context.folder);  // Or it is one for a single script.
  context.close_lab();
  return changes;
}

Output run_up(Context& context, const Arguments& arguments) {
  const LabLock lock(context, LabLock::Needs::kFolder);
  finish_purge(context);
  const BrokerList brokers = brokers_to_start(context, arguments);
  mend_old_lab(context);
  const Properties changes = store_choices(context, arguments, brokers.size());
  const EventId cause = record_up(context);
  clear_leftovers(context.lab(), cause);  // From a crash, a reboot or `kill all`.
  try {
    start_cluster(context, plan_brokers(brokers, changes, arguments), cause);
  } catch (const std::runtime_error&) {
    shut_down(context);
    throw;
  }
  return report_up(context, brokers);
}

Output run_down(Context& context, const Arguments& arguments) {
  const bool purging = arguments.has("--purge");
  const Json json = Json::object({{"lab", context.folder}, {"purged", purging}});
  const std::string folder = printable(context.folder);
  const LabLock lock(context, LabLock::Needs::kNothing);
  Output no_lab{"There is no lab in " + folder + ".", json};
  if (!lock.is_held()) return no_lab;
  const bool is_whole = is_lab(context.folder);
  const bool has_remains = !is_whole && is_half_deleted(context.folder);
  if (!is_whole && !has_remains && !is_vacant(context.folder)) {
    throw Refused(folder + " is not a lab, so it was left as it is. Check --lab.");
  }
  if (purging || has_remains) purge(context);
  if (!is_whole && !has_remains) return no_lab;
  if (purging || has_remains) return {"Deleted the lab in " + folder + ".", json};
  shut_down(context);
  return {"The lab is down and its data is kept. `ctl up` brings it back.", json};
}

Output run_bootstrap(Context& context, const Arguments&) {
  const std::string addresses = take_snapshot(context.lab()).bootstrap();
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
       .parameters = {{"--brokers", integer_type(1, kBrokersAtUpMax), "How many", {}, "3"},
                      {"--timing", choice_type(timing_names()),
                       "Sessions of 6 s, 0.6 s or 18 s (default class)"},
                      {"--ports", choice_type({"classic", "auto"}),
                       "Insist on 19092, 29092..., or take any"},
                      {"--racks", racks_type(), "Dealt out to the brokers in turn"},
                      {"--controller", integer_type(0, kBrokerIdMax),
                       "The broker to start first (default 1)"},
                      set_parameter("A setting for every broker"),
                      {"--allow-other-users", flag_type(), "Serve whoever can reach a port"},
                      {"--refuse-other-users", flag_type(), "Serve only you and root (default)"}},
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
      keeper_command(),
  };
}

}  // namespace brokerlab::lab
