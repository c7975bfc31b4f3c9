// Starts and finds the gateway, which is the process behind a lab's ZooKeeper port.
#pragma once
#include <set>

#include "lab/backends/process/gateway/plan.h"
#include "lab/cluster/znode_clients.h"

namespace brokerlab::lab {

class ProcessZooKeeperPort : public ZooKeeperPort {
 public:
  explicit ProcessZooKeeperPort(std::string folder) : lab_{std::move(folder)} {}

  void open(Context& context, const std::optional<std::string>& wish) override;
  [[nodiscard]] std::optional<Status> status() override;

 private:
  io::LabFolder lab_;
};

// Stores the plan, and returns once a gateway listens by it. It ends the gateway that ran before.
// Throws Refused if the port is taken, and then changes nothing.
void start_gateway(Context& context, gateway::Plan plan);
void end_gateway(const io::LabFolder& lab);  // The lab keeps its plan.

[[nodiscard]] std::set<shm::SessionId> sessions_renewed_by_gateway(const io::LabFolder& lab);

}  // namespace brokerlab::lab
