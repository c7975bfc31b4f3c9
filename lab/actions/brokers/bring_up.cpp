#include "lab/actions/brokers/bring_up.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"
#include "brokerd/io/session_terms.h"
#include "lab/actions/topics/throttle.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

// While it exists, a new lab has only some of its brokers' folders.
std::string half_made_file(const Lab& lab) { return lab.folder().path + "/lab.being-made"; }

// Every folder comes first, so that an `up` that fails or is killed does not leave a smaller lab.
void configure_all(Context& context, Launcher& launcher, const std::vector<BrokerPlan>& plans) {
  const Lab& lab = context.lab();
  if (brokers_with_folders(lab).empty()) replace_file(half_made_file(lab), "");
  for (const BrokerPlan& plan : plans) launcher.configure(plan);
  remove_tree(half_made_file(lab));
}

}  // namespace

void clear_half_made_brokers(const Lab& lab) {
  if (!path_exists(half_made_file(lab))) return;
  const BrokerList brokers = brokers_with_folders(lab);
  const auto has_run = [&](BrokerId id) { return BrokerFolder(lab, id).starts() > 0; };
  if (std::ranges::any_of(brokers, has_run)) return;
  for (const BrokerId id : brokers) remove_tree(BrokerFolder(lab, id).settings_file());
}
namespace {

// What ZooKeeper's ticks do to a session, on lines of its own. "" if sessions are exact.
std::string tell_of_ticks(const Properties& settings) {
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

}  // namespace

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

EventId record_up(Context& context) {
  return context.record(
      {.kind = "lab-up",
       .text = fmt::format("The lab was brought up, with {} timing.", context.settings().timing)});
}

void start_cluster(Context& context, const std::vector<BrokerPlan>& plans, EventId cause) {
  Launcher launcher(context);
  if (!context.stand_in()) configure_all(context, launcher, plans);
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

Output report_up(Context& context, const BrokerList& brokers) {
  const Snapshot cluster = context.snapshot();
  return {
      fmt::format("{} up at {}\nBroker {} is the controller. Timing is {}: a session lasts {}.{}",
                  counted(std::ssize(brokers), "broker"), cluster.bootstrap(), cluster.controller,
                  context.settings().timing, format_duration(context.units().session),
                  tell_of_ticks(context.settings().broker_settings())),
      Json::object({{"lab", context.folder},
                    {"brokers", cluster.live()},
                    {"controller", cluster.controller},
                    {"bootstrap", cluster.bootstrap()},
                    {"timing", context.settings().timing}})};
}

}  // namespace brokerlab::lab
