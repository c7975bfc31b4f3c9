#include "lab/backends/process/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <random>

#include "brokerd/io/socket_table.h"

namespace brokerlab::lab {
namespace {

// Below Linux's ephemeral range, so that no outgoing connection takes a stopped broker's port.
constexpr std::int32_t kFreePortMin = 10000;
constexpr std::int32_t kFreePortMax = 32767;
constexpr int kPortTriesMax = 1000;

sockaddr_in loopback(std::int32_t port, std::uint32_t host = INADDR_LOOPBACK) {
  return io::SocketAddress{host, static_cast<std::uint16_t>(port)}.for_kernel();
}

Descriptor open_socket() {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket.is_open()) throw_system_error("open", "a socket");
  return socket;
}

void allow_reuse(const Descriptor& socket) {
  const int yes = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

bool bind_to(const Descriptor& socket, std::int32_t port, std::uint32_t host = INADDR_LOOPBACK) {
  const sockaddr_in address = loopback(port, host);
  return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// Leaves a connection in TIME_WAIT on the port. That stops the plain bind with which this function
// begins, but not a broker's bind, which has SO_REUSEADDR.
bool try_to_reserve(std::int32_t port) {
  const Descriptor listener = open_socket();
  if (!bind_to(listener, port)) return false;
  allow_reuse(listener);
  if (::listen(listener.get(), 1) != 0) return false;
  const Descriptor client = open_socket();
  const sockaddr_in address = loopback(port);
  if (::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return false;
  }
  // It closes before the client, and the side that closes first is the one that waits.
  return Descriptor(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)).is_open();
}

}  // namespace

std::optional<std::int32_t> classic_port(BrokerId broker) {
  const std::int32_t port = raw(broker) * 10000 + 9092;
  if (port > UINT16_MAX) return std::nullopt;
  return port;
}

std::optional<std::int32_t> classic_controller_port(const LabSettings& settings,
                                                    BrokerId controller) {
  const auto place = std::ranges::count_if(settings.controllers,
                                           [&](BrokerId other) { return other <= controller; });
  const auto port = classic_port(settings.combined ? controller : static_cast<BrokerId>(place));
  return port ? std::optional(*port + 1) : std::nullopt;
}

bool is_classic_port(std::int32_t port) { return port % 10000 == 9092 || port % 10000 == 9093; }

bool another_lab_has_classic_ports(const io::PortBook& ours) {
  for (std::int32_t id = 0; const auto port = classic_port(BrokerId{id}); ++id) {
    if (ours.is_kept_by_another_lab(*port)) return true;
  }
  return false;
}

// An address that nobody uses will do, since the kernel skips a port that is bound on any.
Descriptor keep_from_clients(std::int32_t port) {
  Descriptor socket = open_socket();
  allow_reuse(socket);
  (void)bind_to(socket, port, INADDR_LOOPBACK + 2);
  return socket;
}

bool port_is_free(std::int32_t port) {
  const Descriptor socket = open_socket();
  allow_reuse(socket);
  return bind_to(socket, port);
}

std::int32_t reserve_free_port() {
  std::random_device random;
  std::uniform_int_distribution<std::int32_t> ports(kFreePortMin, kFreePortMax);
  for (int tries = 0; tries < kPortTriesMax; ++tries) {
    const std::int32_t port = ports(random);
    if (is_classic_port(port) || !io::claim_port(port, false).is_open()) continue;
    if (try_to_reserve(port)) return port;
  }
  throw_system_error("find a free port on", "127.0.0.1");
}

}  // namespace brokerlab::lab
