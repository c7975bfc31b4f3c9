// up, down and bootstrap.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/settings.h"
#include "brokerd/events/ctl.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/actions/brokers/config_option.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/actions/brokers/mode_options.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/port.h"
#include "lab/actions/topics/throttle.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/quorum.h"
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
  const std::int64_t first = arguments.integer("--first-id");
  const std::int64_t last = first + arguments.integer("--brokers") - 1;
  check_mode_options(arguments);
  // KRaft's own controllers have ids above 100, and only the lab knows whether it has such.
  if (arguments.has("--controller") && arguments.has("--brokers") &&
      arguments.integer("--controller") > last && arguments.integer("--controller") <= 100) {
    throw BadUsage(fmt::format(
        "--controller must be one of the brokers, whose ids run from {} to {}.", first, last));
  }
}

bool has_a_process(const BrokerStatus& node) { return node.process.has_value(); }

void refuse_if_up(Context& context) {
  if (!context.has_lab() || std::ranges::none_of(context.snapshot().brokers, has_a_process)) return;
  throw Refused(
      fmt::format("The lab{} is already up. `ctl start all` starts its stopped brokers, and "
                  "`ctl down` stops it.",
                  context.throwaway ? "" : " in " + printable(context.folder)));
}

BrokerList new_brokers(const Arguments& arguments, const std::optional<ConfigFile>& file) {
  std::int64_t count = arguments.integer("--brokers");
  if (file && !arguments.has("--brokers"))
    count = std::clamp<std::int64_t>(file->brokers_needed(), count, kBrokersAtUpMax);
  const std::int64_t first = arguments.integer("--first-id");
  if (first + count - 1 > kBrokerIdMax) {
    throw BadUsage(fmt::format("A broker's id is at most {}. For {}, --first-id can be at most {}.",
                               kBrokerIdMax, counted(count, "broker"), kBrokerIdMax - count + 1));
  }
  BrokerList brokers;
  for (std::int64_t id = first; id < first + count; ++id)
    brokers.push_back(static_cast<BrokerId>(id));
  return brokers;
}

// `brokers` are the brokers of a stopped lab. If there are none, the lab gets new ones.
BrokerList brokers_to_start(BrokerList brokers, const Arguments& arguments,
                            const std::optional<ConfigFile>& file) {
  if (brokers.empty()) {
    brokers = new_brokers(arguments, file);
  } else if (arguments.has("--first-id") &&
             arguments.integer("--first-id") != raw(brokers.front())) {
    throw Refused(
        fmt::format("This lab has {}, and a broker keeps its id. Leave out --first-id to get them "
                    "back, or begin afresh after `ctl down --purge`.",
                    name_brokers(brokers)));
  } else if (arguments.has("--brokers") && arguments.integer("--brokers") != std::ssize(brokers)) {
    throw Refused(
        fmt::format("This lab has {}. Leave out --brokers to get them back, or begin afresh after "
                    "`ctl down --purge`.",
                    counted(std::ssize(brokers), "broker")));
  }
  return brokers;
}

// With ZooKeeper, the first broker to start becomes the controller.
void put_controller_first(BrokerList& brokers, const Arguments& arguments) {
  if (!arguments.has("--controller")) return;
  const auto first =
      std::ranges::find(brokers, static_cast<BrokerId>(arguments.integer("--controller")));
  if (first == brokers.end()) {
    throw BadUsage(fmt::format("--controller must be one of {}.", name_brokers(brokers)));
  }
  std::rotate(brokers.begin(), first, first + 1);
}

// The lab's settings so far, with its mode and its quorum.
LabSettings settings_to_begin_with(Context& context, const Arguments& arguments,
                                   const std::optional<ConfigFile>& file,
                                   const BrokerList& brokers) {
  LabSettings settings;
  bool has_nodes = false;
  if (context.has_lab()) {
    settings = context.settings();
    has_nodes = !context.nodes().configured().empty() ||
                std::ranges::any_of(context.snapshot().brokers,
                                    [](const BrokerStatus& each) { return !!each.last_view; });
  } else {
    if (context.any_ports) settings.ports = "auto";
    if (file) settings.timing = kKafkaTiming;  // The real cluster has those timers.
  }
  if (has_nodes) {
    require_same_mode(context, arguments, settings);
  } else {
    choose_mode(context, arguments, file, brokers, settings);
  }
  if (settings.is_kraft()) choose_first_controller(context, arguments, brokers, settings);
  return settings;
}

struct UpChoices {
  LabSettings settings;
  std::optional<ImportedConfig> imported;
  Properties before;   // What the lab gave to every broker until now.
  BrokerPlan for_all;  // The changes to the settings that the brokers had.
};

// Each layer wins over those before it: the timing profile, --config, --set.
UpChoices read_choices(Context& context, const Arguments& arguments,
                       const std::optional<ConfigFile>& file, const BrokerList& brokers) {
  UpChoices choices{settings_to_begin_with(context, arguments, file, brokers)};
  LabSettings& settings = choices.settings;
  const std::size_t broker_count = brokers.size();
  const Properties& before = choices.before = settings.broker_settings();
  if (arguments.has("--ports")) settings.ports = arguments.text("--ports");
  const bool sets_timing = context.timing || arguments.has("--timing");
  if (sets_timing) settings.timing = context.timing ? *context.timing : arguments.text("--timing");
  Properties& changes = choices.for_all.changes = parse_settings(arguments.all("--set"));
  check_node_settings(context, changes, settings.mode);
  for (const auto& [key, value] : changes) settings.overrides[key] = value;
  if (file) {
    choices.imported = file->import_into(settings, static_cast<std::int64_t>(broker_count));
    settings.from_file = choices.imported->settings;
  }
  settings.overrides.merge(fit_offsets_topic(context, settings.chosen(), broker_count));

  const Properties after = settings.broker_settings();
  for (const auto& [key, value] : after) {
    const bool is_named = sets_timing || (file && settings.from_file.contains(key));
    if (is_named || !before.contains(key) || before.at(key) != value) changes[key] = value;
  }
  for (const auto& [key, value] : before) {
    if (!after.contains(key)) choices.for_all.removed_keys.push_back(key);
  }
  return choices;
}

// We check before storing, because a stored mistake would stop every later `up` too.
void check_choices(const Context& context, const LabSettings& settings) {
  const Conflicts conflicts = settings.conflicts();
  if (!conflicts.empty()) {
    std::string text = conflicts.front().text;
    for (const std::string& key : conflicts.front().keys) {
      if (settings.from_file.contains(key) && !settings.override_of(key) &&
          !settings.timing_decides(key)) {
        text += fmt::format(" The lab has {} from the file of --config.", key);
      }
    }
    throw Refused(text);
  }
  for (const auto& [key, value] : settings.from_file) {
    if (key.starts_with("lab.") && key != io::kRegistryTickKey)
      context.limits().require(Feature::kLabSettings, key);
  }
}

// A broker may have a value of its own, from `start --set` or from an edit of its file.
void note_replaced_settings(Context& context, const UpChoices& choices) {
  const BrokerPlan& plan = choices.for_all;
  const Snapshot cluster = context.snapshot();
  for (const BrokerStatus* const node : cluster.nodes()) {
    for (const auto& [key, own] : node->settings) {
      const auto has_other_value = [&, &key = key, &own = own](const Properties& settings) {
        return !settings.contains(key) || settings.at(key) != own;
      };
      const bool is_changed = plan.changes.contains(key) && has_other_value(plan.changes);
      const bool is_removed = std::ranges::count(plan.removed_keys, key) > 0;
      if (!has_other_value(choices.before) || !(is_changed || is_removed)) continue;
      // A key that has no effect here may hold a password.
      const std::string value =
          find_broker_key(key, cluster.mode) != nullptr ? printable(own) : "VALUE";
      context.console.note(
          fmt::format("{3} had its own {1}, and now gets the same as the other {4}. To give it "
                      "back: ctl stop {0}; ctl start {0} --set {1}={2}",
                      node->id, printable(key), value, capitalized(cluster.name(node->id)),
                      node->is_broker ? "brokers" : "nodes"));
    }
  }
}

void store_choices(Context& context, const Arguments& arguments, const LabSettings& settings) {
  std::optional<bool> serves_other_users;
  if (arguments.has("--allow-other-users")) serves_other_users = true;
  if (arguments.has("--refuse-other-users")) serves_other_users = false;
  context.lifecycle().store_settings(context, settings, serves_other_users);
}

std::vector<BrokerPlan> plan_brokers(const BrokerList& brokers, const BrokerPlan& for_all,
                                     const Arguments& arguments) {
  std::vector<BrokerPlan> plans;
  for (const BrokerId id : brokers) {
    BrokerPlan& plan = plans.emplace_back(for_all);
    plan.id = id;
    if (!arguments.has("--racks")) continue;
    const auto racks = split(arguments.text("--racks"), ',');
    const auto rank = std::ranges::count_if(brokers, [&](BrokerId other) { return other < id; });
    plan.changes["broker.rack"] = trim(racks[rank % racks.size()]);
  }
  return plans;
}

void start_with_zookeeper(Context& context, const std::vector<BrokerPlan>& plans, EventId cause) {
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
}

// The voter that stands first starts last, so that it finds the others there.
void start_with_kraft(Context& context, std::vector<BrokerPlan> plans, const BrokerPlan& for_all,
                      EventId cause) {
  const LabSettings settings = context.settings();
  const std::size_t broker_count = plans.size();
  for (const BrokerId id : settings.controllers) {
    if (!settings.combined) plans.emplace_back(for_all).id = id;
  }
  Launcher launcher(context);
  launcher.configure_all(plans);
  const auto launch = [&](const auto& is_due) {
    for (const BrokerPlan& plan : plans) {
      if (is_due(plan.id)) launcher.launch(plan, cause);
    }
  };
  launch([&](BrokerId id) {
    return contains(settings.controllers, id) && id != settings.first_controller;
  });
  launch([&](BrokerId id) { return id == settings.first_controller; });
  launcher.wait_until("the controllers to elect a leader",
                      [](const Snapshot& cluster, const BrokerStatus& /*voter*/) {
                        return cluster.controller != kNoBroker;
                      });
  launch([&](BrokerId id) { return !contains(settings.controllers, id); });
  launcher.wait_until("the brokers to serve", [&](const Snapshot& cluster,
                                                  const BrokerStatus& node) {
    return has_replayed_changes(cluster, node) && cluster.controller != kNoBroker &&
           (!node.is_broker || (node.serves() && node.view->live_brokers.size() >= broker_count));
  });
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

// Says who controls the cluster, and how long a session lasts.
std::string describe_control(Context& context, const Snapshot& cluster) {
  const LabSettings& settings = context.settings();
  const std::string timing = fmt::format("Timing is {}: a session lasts {}.", settings.timing,
                                         format_duration(context.units().session));
  if (!settings.is_kraft()) {
    return fmt::format("Broker {} is the controller. {}{}", cluster.controller, timing,
                       describe_ticks(settings.broker_settings()));
  }
  const std::string active =
      cluster.controller == kNoBroker ? "none" : std::to_string(raw(cluster.controller));
  return fmt::format(
      "{}\n{}",
      wrap(fmt::format(
          "KRaft mode, with {}. The active one is {}.",
          (settings.combined ? "combined " : "") + name_nodes({}, settings.controllers), active)),
      timing);
}

Output report_up(Context& context, const BrokerList& brokers,
                 const std::optional<ImportedConfig>& imported) {
  const Snapshot cluster = context.snapshot();
  std::vector<std::string> addresses;
  BrokerList by_hand;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (contains(brokers, broker.id)) {
      addresses.push_back(to_string(broker.endpoint));
    } else {
      by_hand.push_back(broker.id);
    }
  }
  if (!by_hand.empty()) {
    context.console.note(fmt::format(
        "ctl does not start {}, which you started by hand. Run brokerd again to bring {} back.",
        name_brokers(by_hand), by_hand.size() == 1 ? "it" : "them"));
  }
  std::string text = fmt::format("{} up at {}\n{}", counted(std::ssize(brokers), "broker"),
                                 join(addresses, ","), describe_control(context, cluster));
  const std::optional<std::string> zookeeper = zookeeper_address(context);
  if (zookeeper) text += "\nThe registry speaks ZooKeeper's protocol at " + *zookeeper;
  Json::Fields fields = {{"lab", context.folder},
                         {"brokers", cluster.live()},
                         {"controller", cluster.controller},
                         {"controllers", cluster.voters()},
                         {"mode", mode_name(cluster.mode)},
                         {"bootstrap", cluster.bootstrap()},
                         {"timing", context.settings().timing}};
  if (zookeeper) fields.emplace_back("zookeeper", zookeeper);
  if (!imported) return {text, Json::object(fields)};
  fields.emplace_back("config", imported->json());
  return {imported->table() + "\n\n" + text, Json::object(fields)};
}

void shut_down(Context& context) {
  context.lifecycle().shut_down(context,
                                {.what = event::LabDown{}, .text = "The lab was shut down."});
}

Output run_up(Context& context, const Arguments& arguments) {
  const std::optional<ConfigFile> file = read_config_option(context, arguments);
  const LabLock lock(context, LabLock::Needs::kFolder);
  context.lifecycle().prepare_for_up(context);
  refuse_if_up(context);
  BrokerList stored = context.has_lab() ? context.nodes().configured() : BrokerList();
  std::erase_if(stored, [&](BrokerId id) { return !context.settings().is_broker(id); });
  BrokerList brokers = brokers_to_start(stored, arguments, file);
  context.lifecycle().upgrade_settings(context);
  const UpChoices choices = read_choices(context, arguments, file, brokers);
  if (!choices.settings.is_kraft()) put_controller_first(brokers, arguments);
  if (choices.settings.is_kraft() && arguments.has("--zookeeper-port"))
    throw BadUsage("KRaft mode has no ZooKeeper. Leave out --zookeeper-port.");
  check_choices(context, choices.settings);
  // `kill all` leaves KRaft's controllers running. They must start again with the new settings.
  if (!stored.empty() && std::ranges::any_of(context.snapshot().controllers, has_a_process)) {
    context.console.note(
        "The controllers are still running. They are stopped and started again, and every fault is "
        "lifted.");
    shut_down(context);
  }
  if (!stored.empty()) note_replaced_settings(context, choices);
  store_choices(context, arguments, choices.settings);

  const EventId cause = context.record(
      {.what = event::LabUp{},
       .text = fmt::format("The lab was brought up, with {} timing.", context.settings().timing)});
  context.lifecycle().clear_leftovers(cause);  // Left by a crash, a reboot or `kill all`.
  try {
    open_zookeeper_port(context, arguments);
    const std::vector<BrokerPlan> plans = plan_brokers(brokers, choices.for_all, arguments);
    if (choices.settings.is_kraft()) {
      start_with_kraft(context, plans, choices.for_all, cause);
    } else {
      start_with_zookeeper(context, plans, cause);
    }
    resume_throttle_lifters(context);
  } catch (const std::runtime_error&) {
    shut_down(context);
    throw;
  }
  if (!stored.empty() && choices.settings.is_kraft() && arguments.has("--controller")) {
    context.console.note(
        "--controller chooses only for a new cluster. This one has held an election of its own.");
  }
  return report_up(context, brokers, choices.imported);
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

Output run_bootstrap(Context& context, const Arguments& arguments) {
  if (arguments.has("--zookeeper")) return show_zookeeper_address(context);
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
       .parameters =
           {{"--brokers", integer_type(1, kBrokersAtUpMax), "How many", {}, "3"},
            mode_parameter(),
            controllers_parameter(),
            combined_parameter(),
            {"--first-id", integer_type(0, kBrokerIdMax), "The lowest broker id", {}, "1"},
            {"--timing", choice_type(timing_names()),
             "Sessions of 6 s, 0.6 s or Kafka's (default class)"},
            {"--ports", choice_type({"classic", "auto"}), "Require 19092, 29092..., or take any"},
            {"--racks", racks_type(), "Given to the brokers in turn"},
            {"--controller", integer_type(0, kBrokerIdMax),
             "The first controller (default: the lowest id)"},
            zookeeper_port_parameter(),
            config_parameter(),
            set_parameter("A setting for every broker and controller"),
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
       .parameters = {{.name = "--zookeeper",
                       .type = flag_type(),
                       .help = "The address of the ZooKeeper port instead",
                       .needs = Feature::kZooKeeperPort}},
       .run = run_bootstrap},
  };
}

}  // namespace brokerlab::lab
