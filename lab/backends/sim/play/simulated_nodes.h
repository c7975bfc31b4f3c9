// The simulator's brokers: starting them, signalling them, and giving them faults.
#pragma once
#include <map>

#include "lab/cluster/nodes.h"

namespace brokerlab::sim {

class Simulation;

class SimulatedNodes : public lab::Nodes {
 public:
  explicit SimulatedNodes(Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] BrokerList configured() override;
  [[nodiscard]] std::unique_ptr<lab::BrokerStarter> starter(lab::Context& context) override;
  [[nodiscard]] std::int64_t start_count(BrokerId broker) override;
  [[nodiscard]] std::optional<std::string> fatal_message(BrokerId broker) override;

  void signal(const lab::BrokerStatus& broker, lab::Signal signal, EventId cause) override;
  [[nodiscard]] lab::ProcessState present_state(const lab::BrokerStatus& broker) override;
  void kill(const lab::Snapshot& cluster, const BrokerList& brokers,
            const std::function<void(BrokerId)>& announce) override;
  [[nodiscard]] bool change_faults(const std::function<void(shm::FaultTable&)>& change) override;
  void lift_other_faults(BrokerId broker) override { crash_after(broker, std::nullopt); }

  void wipe(BrokerId broker) override;
  void swap(BrokerId one, BrokerId other) override;
  std::int64_t lose_unsynced_data(const lab::BrokerStatus& broker) override;

  void start(const lab::BrokerPlan& plan, Event event);
  // For a stopped broker the steps count from its next start. Without steps, it will not crash.
  void crash_after(BrokerId broker, std::optional<std::int64_t> steps);

  bool tears_writes = false;  // True if a power cut may keep part of a write.

 private:
  Simulation& simulation_;
  std::map<BrokerId, std::int64_t> crashes_at_start_;
};

}  // namespace brokerlab::sim
