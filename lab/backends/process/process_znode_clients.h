// The lab's own clients of the registry, each in a process. Two files in shm/clients belong to
// each: ctl writes its plan, and the process writes what it believes.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/cluster/znode_clients.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

class ProcessZnodeClients : public ZnodeClients {
 public:
  explicit ProcessZnodeClients(LabHandle& lab) : lab_(lab) {}

  void start(Context& context, const ZnodeClientPlan& plan, EventId cause) override;
  void signal(const ZnodeClientStatus& client, Signal signal, EventId cause) override;
  void blame(shm::SessionId session, EventId cause) override {
    lab_.open().registry().blame(session, cause);
  }

 private:
  LabHandle& lab_;
};

[[nodiscard]] std::vector<ZnodeClientStatus> read_znode_clients(const io::LabFolder& lab);
void end_znode_clients(const io::LabFolder& lab);  // It kills them, and forgets them.

[[nodiscard]] Command znode_client_command();  // The body of such a process.

}  // namespace brokerlab::lab
