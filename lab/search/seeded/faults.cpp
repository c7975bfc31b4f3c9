#include "lab/search/seeded/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace brokerlab::sim {
namespace {

class TargetChooser {
 public:
  TargetChooser(Simulation& simulation, Dice& dice, const Focus& focus)
      : cluster_(simulation.snapshot()), ids_(simulation.cluster.ids()), dice_(dice) {
    const auto& partitions = cluster_.topic(focus.topic).partitions;
    if (focus.only_brokers)
      std::erase_if(ids_, [&](BrokerId id) { return !cluster_.broker(id).is_broker; });
    if (!focus.on_controller) cluster_.controller = kNoBroker;
    partition_ = &partitions[dice.below(partitions.size())];
  }

  // Nothing if no broker fits.
  std::optional<std::string> fill(std::string_view pattern) {
    victim_ = kNoBroker;
    return lab::fill_blanks(pattern, dice_, [this](std::string_view blank) {
      const std::string value = value_of(std::string(blank));
      return value.empty() ? std::nullopt : std::optional(value);
    });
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
    if (name == "running-controller") return controller(ProcessState::kRunning);
    if (name == "stopped-controller") return controller(ProcessState::kStopped);
    if (name == "only-controller")
      return victim([](const lab::BrokerStatus& each) { return !each.is_broker; });
    if (name == "other-controller") {
      return victim([one = victim_](const lab::BrokerStatus& each) {
        return each.is_voter && each.id != one;
      });
    }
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
    assert(name == "briefly");
    return "--timeout " + dice_.one_of<std::string>({"0.01session", "0.3session"});
  }

  // A leader and the controller are chosen more often, because their faults do the most harm.
  std::string victim(const std::function<bool(const lab::BrokerStatus&)>& fits) {
    BrokerList weighted = ids_;
    weighted.insert(weighted.end(), {partition_->leader(), partition_->leader(),
                                     cluster_.controller, cluster_.controller});
    std::erase_if(weighted,
                  [&](BrokerId id) { return id == kNoBroker || !fits(cluster_.broker(id)); });
    if (weighted.empty()) return "";
    victim_ = dice_.one_of(weighted);
    return std::to_string(raw(victim_));
  }

  std::string controller(lab::ProcessState state) {
    return victim(
        [=](const lab::BrokerStatus& each) { return each.is_voter && each.state == state; });
  }

  std::string some_replicas() {
    BrokerList left;
    for (const lab::BrokerStatus& broker : cluster_.brokers) left.push_back(broker.id);
    BrokerList chosen;
    for (std::size_t count = std::min(1 + dice_.below(3), left.size()); count > 0; --count) {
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

std::string draw_fault(Simulation& simulation, Dice& dice, const WeightedFaults& weighted,
                       const Focus& focus) {
  TargetChooser targets(simulation, dice, focus);
  while (true) {
    if (const auto line = targets.fill(dice.one_of(weighted))) return *line;
  }
}

}  // namespace brokerlab::sim
