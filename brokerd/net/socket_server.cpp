#include "brokerd/net/socket_server.h"

namespace brokerlab {

void Responder::send(wire::Frame frame, Connection::OnLeaving on_leaving) const {
  const auto client = server_->clients_.find(client_);
  if (client == server_->clients_.end()) return;
  client->second.connection->send_and_tell(std::move(frame), std::move(on_leaving));
  server_->await_request(client_);
}

void Responder::send_nothing() const {
  if (server_->clients_.contains(client_)) server_->await_request(client_);
}

void Responder::hang_up(const std::string& reason) const {
  const auto client = server_->clients_.find(client_);
  if (client == server_->clients_.end()) return;
  server_->platform_.journal.warn("Closed the connection from " +
                                  to_string(client->second.connection->peer()) + ": " + reason);
  server_->clients_.erase(client);
}

std::string Responder::client_host() const {
  const auto client = server_->clients_.find(client_);
  return client == server_->clients_.end() ? "" : client->second.connection->peer().host;
}

std::string Responder::listener() const {
  const auto client = server_->clients_.find(client_);
  return client == server_->clients_.end() ? "" : client->second.listener;
}

SocketServer::SocketServer(Platform platform, Duration idle_max)
    : platform_(platform), idle_max_(idle_max), idle_check_(platform.clock) {}

std::optional<std::string> SocketServer::bind(const ListenerAddress& listener) {
  const auto accept = [this, name = listener.name](std::unique_ptr<Connection> connection) {
    if (is_closed_) return;
    clients_[++clients_accepted_] = {.connection = std::move(connection), .listener = name};
    if (handler_) await_request(clients_accepted_);
  };
  return platform_.network.listen(listener.endpoint, accept);
}

void SocketServer::serve(Handler handler) {
  handler_ = std::move(handler);
  for (const auto& [id, client] : clients_) await_request(id);
  // With connections.max.idle.ms=-1 there is no limit.
  if (idle_max_ > Duration::zero())
    idle_check_.repeat(idle_max_ / 4, [this] { close_idle_connections(); });
}

void SocketServer::close() {
  is_closed_ = true;
  clients_.clear();
}

void SocketServer::await_request(std::uint64_t id) {
  Client& client = clients_.at(id);
  client.active_at = platform_.clock.now();
  client.connection->receive([this, id](std::optional<Bytes> request) {
    if (!request) {
      clients_.erase(id);
      return;
    }
    clients_.at(id).active_at = platform_.clock.now();
    handler_(std::move(*request), Responder(*this, id));
  });
}

void SocketServer::close_idle_connections() {
  const Instant now = platform_.clock.now();
  std::erase_if(clients_,
                [&](const auto& entry) { return now - entry.second.active_at > idle_max_; });
}

}  // namespace brokerlab
