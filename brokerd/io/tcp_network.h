// The broker's port, and its way to open connections.
#pragma once
#include <optional>

#include "brokerd/io/link.h"

namespace brokerlab::io {

class TcpNetwork : public Network {
 public:
  struct Limits {
    std::size_t request_bytes_max = 0;
    // One more is closed at once, so that the logs and the peers never run out of descriptors.
    std::size_t connections_max = 0;
  };

  TcpNetwork(EventLoop& loop, BrokerId self, Journal& journal, Traps& traps, Limits limits)
      : links_{loop, self, journal, traps}, limits_(limits) {}

  std::optional<std::string> listen(const Endpoint& at, Acceptor acceptor) override;
  void stop_listening() override { listener_.reset(); }
  std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) override;

  // Lets stalled connections go on, if the faults have changed.
  void look_at_faults();

 private:
  void accept();

  Links links_;
  Limits limits_;
  Acceptor acceptor_;
  std::optional<UvHandle<uv_tcp_t>> listener_;
  std::uint64_t faults_seen_ = 0;
};

}  // namespace brokerlab::io
