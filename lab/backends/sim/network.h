// TCP in memory. Frames arrive late but in order. A cut silently stops the connections that one
// side opens to the other: they stall without an error, and deliver after the heal.
#pragma once
#include <map>
#include <memory>
#include <vector>

#include "brokerd/io/common/trap_rules.h"
#include "lab/backends/sim/conditions.h"
#include "lab/backends/sim/loop.h"
#include "lab/backends/sim/tap.h"

namespace brokerlab::sim {

inline constexpr BrokerId kClients{shm::kClients};  // To the network, all clients are one party.

// The network between all simulated processes.
class SimulatedNetwork {
 public:
  // Triggers the process's trap for a request, if it has one. Returns true if the connection must
  // be closed.
  using Trap = std::function<bool(wire::ApiKey, io::TrapMoment)>;

  SimulatedNetwork(Scheduler& scheduler, Conditions& conditions, BrokerTaps& taps)
      : scheduler_(scheduler), conditions_(conditions), taps_(taps) {}

  void review_faults();  // Delivers what a cut no longer holds up.
  // Resets every connection that `party` has. What was on its way is lost.
  void break_connections(BrokerId party);

 private:
  friend class MemoryNetwork;
  class Link;
  class Socket;
  struct Listener {
    Loop* loop;
    Network::Acceptor acceptor;
    const Trap* trap;
  };

  [[nodiscard]] std::vector<std::shared_ptr<Link>> open_links();

  Scheduler& scheduler_;
  Conditions& conditions_;
  BrokerTaps& taps_;
  std::map<std::string, Listener> listeners_;  // By address.
  std::vector<std::weak_ptr<Link>> links_;
};

// One process's access to the simulated network.
class MemoryNetwork : public Network {
 public:
  MemoryNetwork(SimulatedNetwork& network, Loop& loop, BrokerId self, SimulatedNetwork::Trap trap)
      : network_(network), loop_(loop), self_(self), trap_(std::move(trap)) {}
  ~MemoryNetwork() override { MemoryNetwork::stop_listening(); }

  [[nodiscard]] std::optional<std::string> listen(const Endpoint& at, Acceptor acceptor) override;
  void stop_listening() override;
  [[nodiscard]] std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) override;

 private:
  SimulatedNetwork& network_;
  Loop& loop_;
  BrokerId self_;
  SimulatedNetwork::Trap trap_;
  std::vector<std::string> addresses_;
};

// The bytes of a frame as its receiver gets them: in one piece, and without the size.
[[nodiscard]] Bytes as_received(const wire::Frame& frame);

}  // namespace brokerlab::sim
