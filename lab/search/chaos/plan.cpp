#include "lab/search/chaos/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kStrikesPerRoundMax = 5;
// Some waits are shorter than a session or the lag limit, and some are longer.
constexpr std::string_view kRest =
    "wait {0.02session|0.1session|0.1session|0.5session|0.95session|1.3session|1.7lag}";

}  // namespace

std::vector<std::string> chaos_fault_names() {
  std::vector<std::string> names;
  for (const RandomFault& fault : random_faults()) {
    if (fault.weights.chaos > 0 && std::ranges::count(names, fault.name) == 0)
      names.emplace_back(fault.name);
  }
  return names;
}

ChaosPlan::ChaosPlan(std::uint64_t seed, ChaosScope scope)
    : dice_(seed), scope_(std::move(scope)), nodes_(scope_.brokers) {
  nodes_.insert(nodes_.end(), scope_.controllers.begin(), scope_.controllers.end());
  for (const BrokerId id : nodes_) health_[id] = Health::kRunning;
  if (choices(true).empty()) {
    throw BadUsage("Those faults end a process, and too many brokers are spared. Widen --only.");
  }
}

Round ChaosPlan::next_round() {
  for (auto& [id, health] : health_) health = Health::kRunning;
  outage_ = false;
  Round round;
  if (std::exchange(begun_, true)) round.after_recovery = draw(3) != 0 || choices(false).empty();
  for (std::size_t left = 1 + draw(kStrikesPerRoundMax); left > 0; --left) {
    const auto possible = choices(round.after_recovery && round.faults.empty());
    if (possible.empty()) break;
    const auto [fault, victims] = possible[draw(possible.size())];
    round.faults.push_back(plan_fault(*fault, victims));
  }
  return round;
}

bool ChaosPlan::may_end(BrokerId broker) const {
  return health_.at(broker) == Health::kRunning && !contains(scope_.spared, broker);
}

bool ChaosPlan::fits(const RandomFault& fault, Victims victims, bool recovered) const {
  if ((!scope_.kinds.empty() && std::ranges::count(scope_.kinds, fault.name) == 0) ||
      (fault.moment == FaultMoment::kFirst && !recovered) ||
      (fault.moment == FaultMoment::kUnsafe && !scope_.unsafe) ||
      (scope_.keeps_ports && fault.pattern.find("--port") != std::string_view::npos)) {
    return false;
  }
  // A controller has no clients, and its address cannot change.
  const auto mentions = [&](const char* word) {
    return fault.pattern.find(word) != std::string_view::npos;
  };
  if (contains(scope_.controllers, victims.a) && (mentions("--port") || mentions("clients")))
    return false;
  switch (fault.effect) {
    case FaultEffect::kUnchanged:
      return true;
    case FaultEffect::kKeepsRunning:
    case FaultEffect::kPauses:
      return health_.at(victims.a) == Health::kRunning;
    case FaultEffect::kRestarts:
      return may_end(victims.a) && !outage_;
    case FaultEffect::kEnds:
    case FaultEffect::kMayEnd:
      return may_end(victims.a);
    case FaultEffect::kEndsTwo:
      return may_end(victims.a) && may_end(victims.b);
    case FaultEffect::kEndsAll:
      return std::ranges::all_of(nodes_, [this](BrokerId id) { return may_end(id); });
    case FaultEffect::kOutage:
      break;
  }
  return !outage_;
}

// Each fault appears as often as its weight.
std::vector<std::pair<const RandomFault*, ChaosPlan::Victims>> ChaosPlan::choices(
    bool recovered) const {
  std::vector<std::pair<const RandomFault*, Victims>> possible;
  for (const RandomFault& fault : random_faults(scope_.mode)) {
    for (const BrokerId a : nodes_) {
      for (const BrokerId b : without(nodes_, a)) {
        if (!fits(fault, {a, b}, recovered)) continue;
        possible.insert(possible.end(), fault.weights.chaos, {&fault, {a, b}});
      }
    }
  }
  return possible;
}

PlannedFault ChaosPlan::plan_fault(const RandomFault& fault, Victims victims) {
  PlannedFault planned{fault.name};
  for (const std::string_view line : split(fault.pattern, '\n')) {
    planned.lines.push_back(fill_in(line, victims));
  }
  planned.lines.push_back(fill_in(kRest, victims));
  apply(fault.effect, victims);
  if (draw(3) == 0) bring_one_back(planned.lines);
  return planned;
}

std::string ChaosPlan::fill_in(std::string_view line, Victims victims) {
  const auto from_plan = [&](std::string_view blank) -> std::string {
    if (blank == "other") return to_string(BrokerList{victims.b});
    if (blank == "rest") return to_string(without(nodes_, victims.a));
    if (blank == "partition") return to_string(dice_.one_of(scope_.partitions));
    if (blank == "replicas") return draw_replicas();
    if (blank == "briefly") return "";  // Chaos waits for each answer.
    assert(blank == "any" || blank == "running" || blank == "same");
    return to_string(BrokerList{victims.a});
  };
  return fill_blanks(line, dice_, from_plan).value();
}

// Sometimes it draws only two replicas, so that replicas come and go in a cluster of three.
std::string ChaosPlan::draw_replicas() {
  BrokerList left = scope_.brokers;
  BrokerList replicas(draw(3) == 0 ? 2 : 3);
  for (BrokerId& replica : replicas) {
    replica = left[draw(left.size())];
    left = without(left, replica);
  }
  return to_string(replicas);
}

void ChaosPlan::apply(FaultEffect effect, Victims victims) {
  if (effect == FaultEffect::kPauses) health_[victims.a] = Health::kPaused;
  if (effect == FaultEffect::kEnds || effect == FaultEffect::kEndsTwo)
    health_[victims.a] = Health::kDown;
  if (effect == FaultEffect::kEndsTwo) health_[victims.b] = Health::kDown;
  if (effect == FaultEffect::kMayEnd) health_[victims.a] = Health::kUncertain;
  if (effect == FaultEffect::kOutage) outage_ = true;
  if (effect != FaultEffect::kEndsAll) return;
  for (auto& [id, health] : health_) health = Health::kUncertain;
}

// One broker comes back while the others' faults last.
void ChaosPlan::bring_one_back(std::vector<std::string>& lines) {
  const BrokerId id = nodes_[draw(nodes_.size())];
  Health& health = health_[id];
  if (health == Health::kPaused || (health == Health::kDown && !outage_)) {
    lines.push_back(fmt::format("{} {}", health == Health::kPaused ? "resume" : "start", id));
    health = Health::kRunning;
  } else {
    lines.push_back(fmt::format("heal {}", id));
  }
}

}  // namespace brokerlab::lab
