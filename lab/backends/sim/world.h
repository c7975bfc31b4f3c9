// The simulator's side of brokerd/seam: a world that a seed decides, and the processes in it.
// The world must outlive its processes.
#pragma once
#include "lab/backends/sim/disk.h"
#include "lab/backends/sim/journal.h"
#include "lab/backends/sim/network.h"
#include "lab/backends/sim/registry.h"
#include "lab/backends/sim/tap.h"

namespace brokerlab::sim {

struct World : Conditions {
  explicit World(std::uint64_t seed) : Conditions(seed) {}

  void change_faults(const std::function<void(shm::FaultTable&)>& change);

  Scheduler scheduler;
  WorldJournal journal{scheduler};
  std::vector<TapNote> tap_notes;
  BrokerTaps broker_taps;
  TimeOff time_off;
  SimulatedNetwork network{scheduler, *this, broker_taps};
  MemoryRegistry registry{scheduler, journal, *this};
};

// A broker's or a client's process, from one start to its end.
struct Host : Process {
  Host(World& in, BrokerId self, Drive& drive, Duration registry_tick = {});

  [[nodiscard]] Platform platform() {
    return {loop, network, disk, registry, world.dice, journal, tap, *this};
  }

  void exit(const std::string& failure) override;
  void halt(const std::string& failure) override;
  void pause();
  void resume();

  World& world;
  BrokerId id;
  Loop loop;
  MemoryNetwork network;
  MemoryDisk disk;
  MemoryRegistryClient registry;
  MemoryJournal journal;
  MemoryTap tap;
  // Called from inside the process's last task, with what it gave as its reason.
  std::function<void(const std::string& failure)> on_exit = [](const std::string&) {};

 private:
  bool spring_trap(wire::ApiKey api, io::TrapMoment moment);
};

}  // namespace brokerlab::sim
