// What affects the simulated network, disks and registry: chance, latency and the lab's faults.
#pragma once
#include <map>

#include "brokerd/base/ids.h"
#include "lab/backends/sim/scheduler.h"
#include "shm/faults.h"

namespace brokerlab::sim {

struct Conditions {
  explicit Conditions(std::uint64_t seed) : dice(seed) {}

  [[nodiscard]] Duration delay() { return latency.draw(dice); }

  Dice dice;
  Latency latency;
  shm::FaultTable faults;                    // Change it through World::change_faults.
  std::map<BrokerId, EventId> crash_causes;  // The latest `glitch crash` of each broker.
  shm::Voters voters;                        // These two are empty in ZooKeeper mode.
  std::map<BrokerId, Endpoint> controller_ports;
};

}  // namespace brokerlab::sim
