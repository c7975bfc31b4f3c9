// The metadata of a lab of real processes, which is in the registry in shared memory, or in KRaft
// mode in the nodes' copies of the metadata log.
#pragma once
#include "lab/backends/process/lab.h"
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

 private:
  Backend& backend_;
  LabHandle& lab_;
};

}  // namespace brokerlab::lab
