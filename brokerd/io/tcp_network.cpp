#include "brokerd/io/tcp_network.h"

#include <fmt/core.h>

#include "brokerd/io/addresses.h"

namespace brokerlab::io {

std::optional<std::string> TcpNetwork::listen(const Endpoint& at, Acceptor acceptor) {
  const auto address = resolve(at);
  if (!address) return "the host has no IPv4 address";
  acceptor_ = std::move(acceptor);
  listener_.emplace(this, links_.loop.uv(), uv_tcp_init);
  // libuv sets SO_REUSEADDR, and reports a taken port only on listening.
  int status = uv_tcp_bind(listener_->get(), reinterpret_cast<const sockaddr*>(&*address), 0);
  if (status == 0) {
    status = uv_listen(listener_->stream(), SOMAXCONN, [](uv_stream_t* stream, int error) noexcept {
      if (error == 0) owner_of<TcpNetwork>(stream)->accept();
    });
  }
  if (status == 0) return std::nullopt;
  return uv_strerror(status);
}

std::unique_ptr<Connection> TcpNetwork::connect(BrokerId peer, const Endpoint& at) {
  return std::make_unique<Link>(links_, peer, at);
}

void TcpNetwork::look_at_faults() {
  const std::uint64_t generation = links_.loop.controls().generation();
  if (std::exchange(faults_seen_, generation) == generation) return;
  for (Link* link : links_.all) link->on_faults_changed();
}

void TcpNetwork::accept() {
  auto link = std::make_unique<Link>(links_, listener_->stream(), limits_.request_bytes_max);
  // A crowd of clients must not keep followers and the controller out.
  if (links_.all.size() <= limits_.connections_max || !link->is_from_client()) {
    return acceptor_(std::move(link));
  }
  links_.journal.warn(fmt::format("Refused a connection from {}: {} are open. Raise `ulimit -Hn`.",
                                  to_string(link->peer()), limits_.connections_max));
}

}  // namespace brokerlab::io
