// disk, wipe, swap, powercut and trap: the faults that happen inside a broker's machine.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/ctl.h"
#include "brokerd/wire/api_key.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

std::vector<std::string> disk_states() {
  std::vector<std::string> states;
  for (const shm::FaultKind& kind : shm::kFaultKinds) {
    if (kind.is_of_disk()) states.emplace_back(kind.name.substr(kind.name.find('-') + 1));
  }
  return states;
}

Output run_disk(Context& context, const Arguments& arguments) {
  const std::string& state = arguments.text("STATE");
  shm::Fault fault{.kind = shm::find_fault_kind("disk-" + state)->kind};
  if (state == "slow") fault.delay_ns = context.duration(arguments.text("--delay")).count();
  if (arguments.has("--after")) fault.after_bytes = parse_size(arguments.text("--after"));
  return give_fault(context, arguments, fault);
}

void check_disk(const Arguments& arguments) {
  if (arguments.has("--delay") && arguments.text("STATE") != "slow") {
    throw BadUsage("--delay goes only with a slow disk.");
  }
}

void require_disks_at_hand(const Snapshot& cluster, const BrokerList& brokers,
                           std::string_view treated) {
  for (const BrokerId id : brokers) {
    if (cluster.broker(id).process) {
      throw Refused(fmt::format("{} is running, so its disk cannot be {}. First: ctl kill {}",
                                capitalized(cluster.name(id)), treated, id));
    }
    if (cluster.broker(id).started_by_hand()) {
      throw Refused(
          fmt::format("{} was started by hand, and ctl touches only folders that it made.",
                      capitalized(cluster.name(id))));
    }
  }
}

Output run_wipe(Context& context, const Arguments& arguments) {
  const LabLock lock(context);  // The lock keeps other commands from starting the broker meanwhile.
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  require_disks_at_hand(cluster, targets, "wiped");
  for (const BrokerId id : targets) {
    record_action(context, event::Wipe{}, id, "had its log folder emptied.");
    context.nodes().wipe(id);
  }
  return report_action(cluster, "Wiped the log folder of", targets);
}

Output run_swap(Context& context, const Arguments& arguments) {
  const LabLock lock(context);
  const Snapshot cluster = context.snapshot();
  const BrokerId one = select_broker(cluster, arguments.text("A")).id;
  const BrokerId other = select_broker(cluster, arguments.text("B")).id;
  if (one == other) throw BadUsage("A swap takes two different brokers.");
  require_disks_at_hand(cluster, {one, other}, "moved");
  record_action(context, event::Swap{}, one,
                fmt::format("got the log folder of {}.", cluster.name(other)));
  record_action(context, event::Swap{}, other,
                fmt::format("got the log folder of {}.", cluster.name(one)));
  context.nodes().swap(one, other);
  return report_action(cluster, "Swapped the log folders of", {one, other});
}

// A broker that is already dead loses data too, because the page cache outlives a process.
Output run_powercut(Context& context, const Arguments& arguments) {
  const LabLock lock(context);
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  for (const BrokerId id : targets) {
    if (cluster.broker(id).log_dir.empty())
      throw Refused(
          fmt::format("The lab knows only the znode of broker {}, and not its disk.", id));
  }
  kill_brokers(context, cluster, targets, event::Powercut{},
               "lost its power, and all that it had not flushed.");
  std::int64_t lost = 0;
  for (const BrokerId id : targets) lost += context.nodes().lose_unsynced_data(cluster.broker(id));
  Output output = report_action(cluster, "Cut the power of", targets,
                                format_size(lost) + " of records had not been flushed.");
  output.json = Json::object({{"brokers", targets}, {"bytes_lost", lost}});
  return output;
}

Type api_type() {
  return {"API", [](const std::string& name) {
            if (wire::parse_api_key(name)) return;
            throw BadUsage(fmt::format(
                "{} is not a kind of request, such as Produce, Fetch or LeaderAndIsr.{}",
                in_quotes(name), did_you_mean(name, wire::api_names())));
          }};
}

Output run_trap(Context& context, const Arguments& arguments) {
  const auto& actions = trap_action_names();
  const auto action = std::ranges::find(actions, arguments.text("ACTION")) - actions.begin();
  return give_fault(context, arguments,
                    {.kind = shm::Fault::Kind::kTrap,
                     .request_key = raw(wire::parse_api_key(arguments.text("API")).value()),
                     .action = static_cast<shm::Fault::Action>(action),
                     .after_handling = arguments.has("--after") ? 1 : 0});
}

}  // namespace

std::vector<Command> broker_fault_commands() {
  return {
      {.words = "disk",
       .summary = "Fill, break or slow a broker's disk",
       .example = "disk 1 full --after 1MB",
       .traits = kActsOnCluster,
       .needs = {Feature::kDiskFaults},
       .on_kafka =
           {.remark = "Kafka has no command for this. You need a disk that really has the fault."},
       .parameters = {brokers_parameter(Count::kOne),
                      {"STATE", choice_type(disk_states()), listed(disk_states(), "or"),
                       Count::kOne},
                      {"--after", size_type(), "Only once this much more has been written"},
                      {"--delay", duration_type(), "What slow adds to each write", {}, "100ms"}},
       .check = check_disk,
       .run = run_disk},
      {.words = "wipe",
       .summary = "Empty a stopped broker's log folder",
       .example = "wipe 3",
       .traits = kActsOnCluster,
       .on_kafka = {write_wipe},
       .parameters = {brokers_parameter()},
       .run = run_wipe},
      {.words = "swap",
       .summary = "Give two stopped brokers each other's log folder",
       .example = "swap 2 3",
       .traits = kActsOnCluster,
       .on_kafka =
           {.remark =
                "Kafka has no command for this. Mount each broker's volume on the other's host."},
       .parameters = {{"A", broker_type(), "A broker", Count::kOne},
                      {"B", broker_type(), "Another", Count::kOne}},
       .run = run_swap},
      {.words = "powercut",
       .summary = "Kill brokers, and lose all that they had not flushed",
       .example = "powercut all",
       .traits = kActsOnCluster,
       .needs = {Feature::kPowerCuts},
       .on_kafka = {.remark = "Kafka has no command for this. Cut the hosts' power: a kill would "
                              "spare the page cache."},
       .parameters = {brokers_parameter()},
       .run = run_powercut},
      {.words = "trap",
       .summary = "Give a broker one fault, at its next request of some kind",
       .example = "trap leader:orders-0 Produce hangup --after",
       .traits = kActsOnCluster,
       .needs = {Feature::kTraps},
       .parameters = {brokers_parameter(Count::kOne),
                      {"API", api_type(), "Produce, Fetch, LeaderAndIsr...", Count::kOne},
                      {"ACTION", choice_type(trap_action_names()), "hangup, kill, pause or isolate",
                       Count::kOne},
                      {"--after", flag_type(),
                       "When the reply would be sent, not before handling"}},
       .run = run_trap},
  };
}

}  // namespace brokerlab::lab
