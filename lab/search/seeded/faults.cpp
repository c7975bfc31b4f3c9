#include "lab/search/seeded/faults.h"

#include <fmt/core.h>

#include <algorithm>

namespace brokerlab::sim {
namespace {

class Aim {
 public:
  Aim(Simulation& simulation, Dice& dice, const Focus& focus)
      : cluster_(simulation.snapshot()), ids_(simulation.cluster.ids()), dice_(dice) {
    const auto& partitions = cluster_.topic(focus.topic).partitions;
    if (!focus.on_controller) cluster_.controller = kNoBroker;
    partition_ = &partitions[dice.below(partitions.size())];
  }

  // Nothing if no broker fits.
  std::optional<std::string> fill(std::string line) {
    victim_ = kNoBroker;
    for (std::size_t open = 0; (open = line.find('{')) != std::string::npos;) {
      const std::size_t close = line.find('}');
      const std::string value = value_of(line.substr(open + 1, close - open - 1));
      if (value.empty()) return std::nullopt;
      line.replace(open, close - open + 1, value);
    }
    return line;
  }

 private:
  std::string value_of(const std::string& name) {
    using lab::ProcessState;
    const auto in_state = [&](ProcessState state) {
      return victim([=](const lab::BrokerStatus& each) { return each.state == state; });
    };
    if (name == "running") return in_state(ProcessState::kRunning);
    if (name == "paused") return in_state(ProcessState::kPaused);
    if (name == "stopped") return in_state(ProcessState::kStopped);
    if (name == "any") return victim([](const lab::BrokerStatus&) { return true; });
    if (name == "also-stopped") {
      return victim([one = victim_](const lab::BrokerStatus& each) {
        return each.id != one && each.state == ProcessState::kStopped;
      });
    }
    if (name == "other")
      return victim([&, one = victim_](const lab::BrokerStatus& each) { return each.id != one; });
    if (name == "rest") return ids_.size() > 1 ? to_string(without(ids_, victim_)) : "";
    if (name == "partition") return to_string(partition_->partition);
    if (name == "heal")
      return cluster_.faults.faults.empty() && !cluster_.faults.outage ? "" : name;
    if (name == "topic") return partition_->partition.topic;
    if (name == "leader") {
      return victim([&](const lab::BrokerStatus& each) {
        return each.id == partition_->leader() && each.state == ProcessState::kRunning;
      });
    }
    if (name == "assignment") {
      std::string replicas = some_replicas();
      std::ranges::replace(replicas, ',', ':');
      return replicas;
    }
    if (name == "index") return std::to_string(partition_->partition.index);
    if (name == "replicas") return some_replicas();
    if (name == "moving") return partition_->assignment.is_moving() ? value_of("partition") : "";
    if (name == "settled") return partition_->assignment.is_moving() ? "" : value_of("partition");
    if (name == "bytes") return std::to_string(dice_.below(600)) + "B";
    if (name == "steps") return std::to_string(dice_.below(dice_.one_of({8, 40, 200})));
    if (name == "span")
      return dice_.one_of<std::string>({"0.02session", "0.2session", "0.7session", "1.2lag"});
    if (name == "action") {
      const char* moment = dice_.one_in(2) ? " --after" : "";
      return dice_.one_of<std::string>({"hangup", "kill", "pause", "isolate"}) + moment;
    }
    if (name == "api") {
      return dice_.one_of<std::string>({"Produce", "Fetch", "LeaderAndIsr", "LeaderAndIsr",
                                        "UpdateMetadata", "AlterPartition", "AlterPartition",
                                        "ControlledShutdown", "StopReplica", "ListOffsets",
                                        "OffsetCommit", "JoinGroup", "SyncGroup"});
    }
    return "--timeout " + dice_.one_of<std::string>({"0.01session", "0.3session"});  // "briefly"
  }

  // Leaders and the controller are where the harm is done.
  std::string victim(const std::function<bool(const lab::BrokerStatus&)>& fits) {
    BrokerList urn = ids_;
    urn.insert(urn.end(), {partition_->leader(), partition_->leader(), cluster_.controller,
                           cluster_.controller});
    std::erase_if(urn, [&](BrokerId id) { return id == kNoBroker || !fits(cluster_.broker(id)); });
    if (urn.empty()) return "";
    victim_ = dice_.one_of(urn);
    return std::to_string(raw(victim_));
  }

  std::string some_replicas() {
    BrokerList left = ids_;
    BrokerList chosen;
    for (std::size_t count = std::min(1 + dice_.below(3), ids_.size()); count > 0; --count) {
      left = without(left, chosen.emplace_back(dice_.one_of(left)));
    }
    return to_string(chosen);
  }

  lab::Snapshot cluster_;
  BrokerList ids_;
  Dice& dice_;
  const lab::PartitionStatus* partition_;
  BrokerId victim_ = kNoBroker;
};

}  // namespace

const std::vector<FaultKind>& fault_kinds() {
  using enum Family;
  static const std::vector<FaultKind> kinds = {
      {kCrash, 4, "kill {running}"},
      {kCrash, 3, "stop {running}"},
      {kCrash, 3, "pause {running}"},
      {kNetwork, 1, "isolate {any}"},
      {kNetwork, 2, "isolate {any} --from peers"},
      {kNetwork, 2, "isolate {any} --from registry"},
      {kNetwork, 2, "isolate {any} --from peers,registry"},
      {kNetwork, 1, "isolate {any} --inbound"},
      {kNetwork, 2, "isolate {any} --outbound"},
      {kNetwork, 3, "cut {any} {other} --one-way"},
      {kNetwork, 1, "cut {any} {other}"},
      {kNetwork, 1, "split {any} {rest}"},
      {kNetwork, 1, "outage"},
      {kPowerCut, 3, "powercut {any}"},
      {kPowerCut, 1, "powercut all"},
      {kWipe, 3, "wipe {stopped}"},
      {kSwap, 2, "swap {stopped} {also-stopped}"},
      {kUnclean, 4, "elect unclean {briefly}"},
      {kDisk, 1, "disk {any} full --after {bytes}"},
      {kDisk, 1, "disk {any} broken --after {bytes}"},
      {kDisk, 1, "disk {any} slow --delay {span}"},
      {kTrap, 6, "trap {any} {api} {action}"},
      {kGlitch, 2, "slow {any} {span}"},
      {kGlitch, 4, "glitch crash {any} {steps}"},
      {kGlitch, 2, "glitch reset {any}"},
      {kGlitch, 3, "glitch depose"},
      {kOperation, 2, "elect preferred {briefly}"},
      {kOperation, 3, "reassign {settled} {replicas} {briefly}"},
      {kOperation, 1, "reassign {settled} {replicas} --throttle 1KB/s {briefly}"},
      {kOperation, 2, "reassign {moving} --cancel {briefly}"},
      {kOperation, 2, "topic create passing --partitions 2 --replication-factor 2 {briefly}"},
      {kOperation, 1, "topic alter passing --partitions 3 {briefly}"},
      {kOperation, 2, "topic delete passing {briefly}"},
      {kOperation, 3, "produce t --partition {index} --key k{index} --count 2 --acks 1 {briefly}"},
      {kRepair, 7, "start {stopped}"},
      {kRepair, 1, "start {stopped} --now"},
      {kRepair, 7, "resume {paused}"},
      {kRepair, 1, "heal {any}"},
      {kRepair, 6, "{heal}"},
  };
  return kinds;
}

std::string draw_fault(Simulation& simulation, Dice& dice, const std::vector<FaultKind>& kinds,
                       const Focus& focus) {
  std::vector<const char*> urn;
  for (const FaultKind& kind : kinds) urn.insert(urn.end(), kind.weight, kind.pattern);
  Aim aim(simulation, dice, focus);
  while (true) {
    if (const auto line = aim.fill(dice.one_of(urn))) return *line;
  }
}

}  // namespace brokerlab::sim
