// The metadata of a lab of real processes, which is in the registry in shared memory, or in KRaft
// mode in the nodes' copies of the metadata log.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/backends/process/process_port.h"
#include "lab/backends/process/process_znode_clients.h"
#include "lab/cluster/metadata.h"

namespace brokerlab::lab {

class ProcessMetadata : public Metadata {
 public:
  ProcessMetadata(Backend& backend, LabHandle& lab) : backend_(backend), lab_(lab) {}

  void expire_sessions() override { lab_.open().refresh(); }
  [[nodiscard]] std::unique_ptr<MetadataHistory> history() override;
  [[nodiscard]] const shm::Tree& registry() override;
  [[nodiscard]] std::vector<shm::SessionStatus> sessions() override;
  [[nodiscard]] std::vector<shm::Notification> watch(const std::string& path) override;
  [[nodiscard]] shm::Outcome write(std::vector<shm::Op> ops, EventId cause) override;
  [[nodiscard]] ZnodeClients& znode_clients() override { return znode_clients_; }
  [[nodiscard]] ZooKeeperPort* zookeeper_port() override { return &port_; }

 private:
  Backend& backend_;
  LabHandle& lab_;
  ProcessZnodeClients znode_clients_{lab_};
  ProcessZooKeeperPort port_{lab_.folder()};
};

}  // namespace brokerlab::lab
