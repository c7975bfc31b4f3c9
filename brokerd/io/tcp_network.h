// The node's ports, and its way to open connections.
#pragma once
#include <list>
#include <optional>

#include "brokerd/config/broker_config.h"
#include "brokerd/io/link.h"
#include "brokerd/io/peer_check.h"

namespace brokerlab::io {

class TcpNetwork : public Network {
 public:
  struct Limits {
    std::size_t request_bytes_max = 0;
    // One more is closed at once, so that the logs and the peers never run out of descriptors.
    std::size_t connections_max = 0;
  };

  TcpNetwork(EventLoop& loop, const BrokerConfig& config, Journal& journal, Traps& traps, Tap& tap,
             Limits limits);

  std::optional<std::string> listen(const Endpoint& at, Acceptor acceptor) override;
  void stop_listening() override;
  std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) override;

  // Lets stalled connections go on, if the faults have changed.
  void look_at_faults();

 private:
  struct Port {
    Port(TcpNetwork& its_network, PortKind its_kind, Acceptor its_acceptor)
        : network(its_network),
          kind(its_kind),
          acceptor(std::move(its_acceptor)),
          socket(this, network.links_.loop.uv(), uv_tcp_init) {}

    TcpNetwork& network;
    PortKind kind;
    Acceptor acceptor;
    UvHandle<uv_tcp_t> socket;
  };

  void accept(const Port& port);

  Links links_;
  Limits limits_;
  std::optional<LabFolder> lab_;
  ListenerAddresses advertised_;
  QuorumConfig quorum_;           // It is empty in ZooKeeper mode.
  std::optional<PortBook> book_;  // While it listens.
  RefusalLog refusals_;
  std::list<Port> ports_;
  std::uint64_t faults_seen_ = 0;
};

}  // namespace brokerlab::io
