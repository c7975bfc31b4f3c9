// Starts nodes: chooses each one's ports, writes its server.properties, and runs its process.
#pragma once
#include "lab/backends/process/keeper.h"
#include "lab/backends/process/process_nodes.h"
#include "lab/cluster/nodes.h"

namespace brokerlab::lab {

class ProcessStarter : public BrokerStarter {
 public:
  ProcessStarter(Context& context, ProcessNodes& nodes) : context_(context), nodes_(nodes) {}

  void configure_all(const std::vector<BrokerPlan>& plans) override;
  void start(const BrokerPlan& plan, Event event) override;
  [[nodiscard]] Progress progress(const BrokerStatus& broker) override;

 private:
  struct Started {
    BrokerPlan plan;
    EventId event = EventId::kNone;
    ProcessIdentity process;
    // The last post in its slot of the board may be from an earlier process with the same pid.
    std::optional<std::uint64_t> post_before;
    int tries = 0;
  };

  struct PortWish {
    std::string owner;                 // Such as "broker 2".
    std::optional<std::int32_t> port;  // Without one, any port will do.
    bool may_move = false;
    std::string other_way;  // What else the user can do if the port is taken and it may not move.
  };

  [[nodiscard]] bool may_move(const BrokerPlan& plan) const;
  [[nodiscard]] bool has_running_nodes() const;
  [[nodiscard]] PortClaims& claims();
  [[nodiscard]] std::int32_t choose_port(const PortWish& wish);
  [[nodiscard]] std::int32_t choose_broker_port(const BrokerPlan& plan, std::int32_t last_port);
  void choose_controller_ports();
  void add_quorum_settings(const BrokerPlan& plan, Properties& settings);
  void configure(const BrokerPlan& plan);
  void spawn(Started& broker);

  Context& context_;
  ProcessNodes& nodes_;
  std::map<BrokerId, Started> started_;
  std::optional<PortClaims> claims_;
  std::map<BrokerId, std::int32_t> controller_ports_;  // They are chosen once, and together.
};

}  // namespace brokerlab::lab
