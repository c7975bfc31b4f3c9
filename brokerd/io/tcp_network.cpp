#include "brokerd/io/tcp_network.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>

#include "brokerd/io/addresses.h"
#include "brokerd/io/known_voters.h"

namespace brokerlab::io {

TcpNetwork::TcpNetwork(EventLoop& loop, const BrokerConfig& config, Journal& journal, Traps& traps,
                       Tap& tap, Limits limits)
    : links_{loop, config.id, known_voters(config), journal, traps, tap},
      limits_(limits),
      lab_(LabFolder{config.lab_dir}),
      advertised_(config.listeners.advertised),
      quorum_(config.quorum.value_or(QuorumConfig{})) {}

std::optional<std::string> TcpNetwork::listen(const Endpoint& at, Acceptor acceptor) {
  const auto address = resolve(at);
  if (!address) return "the host has no IPv4 address";
  if (!book_) book_.emplace(*lab_);
  if (book_->is_kept_by_another_lab(at.port)) return "another lab keeps that port";
  const PortKind kind = std::ranges::count(quorum_.bound, at, &ListenerAddress::endpoint) > 0
                            ? PortKind::kController
                            : PortKind::kBroker;
  const UvHandle<uv_tcp_t>& socket = ports_.emplace_back(*this, kind, std::move(acceptor)).socket;
  // libuv sets SO_REUSEADDR, and reports a taken port only on listening.
  int status = uv_tcp_bind(socket.get(), reinterpret_cast<const sockaddr*>(&*address), 0);
  if (status == 0) {
    status = uv_listen(socket.stream(), SOMAXCONN, [](uv_stream_t* stream, int error) noexcept {
      const Port& port = *owner_of<Port>(stream);
      if (error == 0) port.network.accept(port);
    });
  }
  if (status != 0) return uv_strerror(status);
  book_->set_served(at.port);
  if (kind == PortKind::kController) return std::nullopt;
  for (const ListenerAddress& listener : advertised_) book_->set_served(listener.endpoint.port);
  return std::nullopt;
}

void TcpNetwork::stop_listening() {
  book_.reset();
  ports_.clear();
}

std::unique_ptr<Connection> TcpNetwork::connect(BrokerId peer, const Endpoint& at) {
  const bool is_voter = quorum_.voters.contains(peer) && quorum_.voters.at(peer) == at;
  return std::make_unique<Link>(links_, peer, is_voter ? PortKind::kController : PortKind::kBroker,
                                at);
}

void TcpNetwork::look_at_faults() {
  const std::uint64_t generation = links_.loop.controls().generation();
  if (std::exchange(faults_seen_, generation) == generation) return;
  for (Link* link : links_.all) link->on_faults_changed();
}

void TcpNetwork::accept(const Port& port) {
  auto link =
      std::make_unique<Link>(links_, port.socket.stream(), port.kind, limits_.request_bytes_max);
  const auto warn = [this](const std::string& line) { links_.journal.warn(line); };
  if (!admits_peer(lab_, link->descriptor(), refusals_, warn)) return;
  // A crowd of clients must not keep followers and the controller out.
  if (links_.all.size() <= limits_.connections_max || !link->is_from_client()) {
    return port.acceptor(std::move(link));
  }
  links_.journal.warn(fmt::format("Refused a connection from {}: {} are open. Raise `ulimit -Hn`.",
                                  to_string(link->peer()), limits_.connections_max));
}

}  // namespace brokerlab::io
