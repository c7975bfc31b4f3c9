// What can befall a cluster, as lines of a script that are drawn at random.
#pragma once
#include <string>
#include <vector>

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {

// "crash", "network", "powercut" and "wipe" can be asked for by name.
enum class Family {
  kCrash,
  kNetwork,
  kPowerCut,
  kWipe,
  kSwap,
  kUnclean,
  kDisk,
  kTrap,
  kGlitch,
  kOperation,
  kRepair
};

struct FaultKind {
  Family family;
  std::size_t weight;
  // A line with blanks in braces, such as {running} for a broker that runs.
  const char* pattern;
};

[[nodiscard]] const std::vector<FaultKind>& fault_kinds();

struct Focus {
  std::string topic = "t";
  bool on_controller = true;  // Whether the controller is hit more often than other brokers.
};

// One of `kinds`, by weight, that makes sense in the cluster as it is.
[[nodiscard]] std::string draw_fault(Simulation& simulation, Dice& dice,
                                     const std::vector<FaultKind>& kinds, const Focus& focus = {});

}  // namespace brokerlab::sim
