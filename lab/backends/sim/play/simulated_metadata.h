// The simulator's metadata, which is in a registry in memory, or on the nodes' drives.
#pragma once
#include "lab/backends/sim/play/simulated_znode_clients.h"
#include "lab/cluster/metadata.h"

namespace brokerlab::sim {

class Simulation;

class SimulatedMetadata : public lab::Metadata {
 public:
  explicit SimulatedMetadata(Simulation& simulation);

  void expire_sessions() override;
  [[nodiscard]] std::unique_ptr<lab::MetadataHistory> history() override;
  [[nodiscard]] raft::LogFiles log_files(const lab::BrokerStatus& node) override;
  [[nodiscard]] const shm::Tree& registry() override;
  [[nodiscard]] std::vector<shm::SessionStatus> sessions() override;
  [[nodiscard]] std::vector<shm::Notification> watch(const std::string& path) override;
  [[nodiscard]] shm::Outcome write(std::vector<shm::Op> ops, EventId cause) override;
  [[nodiscard]] SimulatedZnodeClients& znode_clients() override { return znode_clients_; }

 private:
  Simulation& simulation_;
  SimulatedZnodeClients znode_clients_;
};

}  // namespace brokerlab::sim
