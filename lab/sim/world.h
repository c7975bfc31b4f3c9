// The simulator's side of brokerd/seam: a world that a seed decides, and the processes in it.
// The world must outlive its processes.
#pragma once
#include "lab/sim/disk.h"
#include "lab/sim/journal.h"
#include "lab/sim/network.h"
#include "lab/sim/registry.h"

namespace brokerlab::sim {

struct World {
  explicit World(std::uint64_t seed, Latency latency = {}) : dice(seed), latency(latency) {}

  Dice dice;
  Latency latency;  // Of the network, the registry and the disks' background work.
  Scheduler scheduler;
  Chronicle chronicle{scheduler};
  Fabric fabric{scheduler, dice, latency};
  MemoryRegistry registry{scheduler, chronicle};
};

// A broker's or a client's process, from one start to its end.
struct Host : Process {
  Host(World& world, BrokerId id, Drive& drive)
      : dice(world.dice),
        loop(world.scheduler),
        network(world.fabric, loop, id),
        disk(drive, loop, dice, world.latency),
        registry(world.registry, loop, dice, world.latency, id),
        journal(world.chronicle, loop, id == kClients ? "client" : actor_name(id)) {}

  [[nodiscard]] Platform platform() {
    return {loop, network, disk, registry, dice, journal, *this};
  }

  void exit(const std::string& /*failure*/) override {
    loop.end();
    on_exit();
  }
  void halt(const std::string& failure) override {
    journal.record({.kind = "broker-halted", .text = failure});
    exit(failure);
  }

  Dice& dice;
  Loop loop;
  MemoryNetwork network;
  MemoryDisk disk;
  MemoryRegistryClient registry;
  MemoryJournal journal;
  Task on_exit = [] {};  // Called from inside the process's last task.
};

}  // namespace brokerlab::sim
