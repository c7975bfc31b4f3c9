// The broker's ports, and its way to open connections.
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

  TcpNetwork(EventLoop& loop, const BrokerConfig& config, Journal& journal, Traps& traps,
             Limits limits);

  std::optional<std::string> listen(const Endpoint& at, Acceptor acceptor) override;
  void stop_listening() override;
  std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) override;

  // Lets stalled connections go on, if the faults have changed.
  void look_at_faults();

 private:
  struct Port {
    Port(TcpNetwork& its_network, Acceptor its_acceptor)
        : network(its_network),
          acceptor(std::move(its_acceptor)),
          socket(this, network.links_.loop.uv(), uv_tcp_init) {}

    TcpNetwork& network;
    Acceptor acceptor;
    UvHandle<uv_tcp_t> socket;
  };

  void accept(const Port& port);
  [[nodiscard]] bool admits(const Link& link);

  Links links_;
  Limits limits_;
  std::optional<LabFolder> lab_;
  ListenerAddresses advertised_;
  std::optional<PortBook> book_;  // While it listens.
  RefusalLog refusals_;
  std::list<Port> ports_;
  std::uint64_t faults_seen_ = 0;
};

}  // namespace brokerlab::io
