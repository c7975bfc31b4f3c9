// Draws a random fault that makes sense in the simulated cluster as it is.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/backends/sim/play/simulation.h"
#include "lab/search/random_faults.h"

namespace brokerlab::sim {

using lab::FaultFamily;

// The pattern of each fault that may be drawn, as often as its weight.
using WeightedFaults = std::vector<std::string_view>;

struct Focus {
  std::string topic = "t";
  bool on_controller = true;  // Whether the controller is hit more often than other brokers.
  bool only_brokers = false;  // Whether KRaft's controllers are left alone.
};

[[nodiscard]] std::string draw_fault(Simulation& simulation, Dice& dice,
                                     const WeightedFaults& weighted, const Focus& focus = {});

}  // namespace brokerlab::sim
