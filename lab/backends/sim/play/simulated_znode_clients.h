// The lab's own clients of the registry, each in a simulated process.
#pragma once
#include <map>
#include <memory>

#include "lab/backends/sim/world.h"
#include "lab/cluster/znode_clients.h"

namespace brokerlab::sim {

class SimulatedZnodeClients : public lab::ZnodeClients {
 public:
  explicit SimulatedZnodeClients(World& world) : world_(world) {}

  void start(lab::Context& context, const lab::ZnodeClientPlan& plan, EventId cause) override;
  void signal(const lab::ZnodeClientStatus& client, Signal signal, EventId cause) override;

  [[nodiscard]] std::vector<lab::ZnodeClientStatus> statuses() const;
  void forget_all() { slots_.clear(); }

 private:
  struct ClientProcess {
    ClientProcess(World& world, const lab::ZnodeClientPlan& its_plan, Duration tick);

    lab::ZnodeClientPlan plan;
    lab::ZnodeClientView view;
    Loop loop;
    MemoryRegistryClient registry;
    lab::ZnodeClient logic;
  };

  World& world_;
  std::map<int, std::unique_ptr<ClientProcess>> slots_;
};

}  // namespace brokerlab::sim
