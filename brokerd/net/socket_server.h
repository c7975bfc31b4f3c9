// The connections that others have opened to this broker. As in Kafka, a connection's next request
// is not read until the last is answered. That keeps replies in order, and lets a parked request
// hold up its own connection and no other.
#pragma once
#include <functional>
#include <memory>
#include <string>

#include "brokerd/base/listener_address.h"
#include "brokerd/net/closing_order.h"
#include "brokerd/seam/platform.h"

namespace brokerlab {

class SocketServer;

// The means to reply to one request. One of the three must be called, once, now or later. If the
// connection has ended meanwhile, that does nothing.
class Responder {
 public:
  Responder(SocketServer& server, std::uint64_t client) : server_(&server), client_(client) {}
  void send(wire::Frame frame, Connection::OnLeaving on_leaving) const;
  void send_nothing() const;
  void hang_up(const std::string& reason) const;
  [[nodiscard]] std::string client_host() const;
  [[nodiscard]] std::string listener() const;  // The name of the listener that the client asked.

 private:
  SocketServer* server_;
  std::uint64_t client_;
};

class SocketServer {
 public:
  using Handler = std::function<void(Bytes request, Responder)>;

  SocketServer(Platform platform, Duration idle_max);

  // Takes one port. Connections are accepted from now on, but not read before serve().
  [[nodiscard]] std::optional<std::string> bind(const ListenerAddress& listener);
  void serve(Handler handler);
  // Hangs up on every client, and on each one that comes later. It does not give up its ports,
  // because Network::stop_listening would also close those of another server in this process.
  void close();

 private:
  friend class Responder;
  struct Client {
    std::unique_ptr<Connection> connection;
    std::string listener;
    Instant active_at;
  };

  void await_request(std::uint64_t id);
  void close_idle_connections();

  Platform platform_;
  Duration idle_max_;
  Handler handler_;
  ClosingMap<std::uint64_t, Client> clients_;
  std::uint64_t clients_accepted_ = 0;
  bool is_closed_ = false;
  Timer idle_check_;
};

}  // namespace brokerlab
