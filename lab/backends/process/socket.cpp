#include "lab/backends/process/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace brokerlab::lab {

int open_client_socket(int domain, int type, int protocol) {
  const int socket = ::socket(domain, type | SOCK_CLOEXEC, protocol);
  if (socket < 0 || domain != AF_INET) return socket;
  // These options are not essential. If a call fails, the socket still connects.
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Leaves the choice of port to connect(), which can share one between destinations.
  ::setsockopt(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
  const sockaddr_in source{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  (void)::bind(socket, reinterpret_cast<const sockaddr*>(&source), sizeof source);
  return socket;
}

PortGuard::PortGuard(const Context& context) {
  if (context.limits().has(Feature::kPortClaims)) ports_.emplace(io::LabFolder{context.folder});
}

int PortGuard::connect(int socket, const sockaddr* address, unsigned size) const {
  sockaddr_storage target{};
  std::memcpy(&target, address, size);
  in_port_t& port = reinterpret_cast<sockaddr_in&>(target).sin_port;  // IPv6 has it there too.
  // Nothing can listen on port 0, so the client is refused just as it is by a dead broker's port.
  // A broker has no IPv6 address, so whoever answers at ::1 is somebody else.
  if (ports_ && (target.ss_family != AF_INET || !ports_->is_served(ntohs(port)))) port = 0;
  const int result = ::connect(socket, reinterpret_cast<const sockaddr*>(&target), size);
  return result == 0 || errno == EINPROGRESS ? 0 : errno;
}

}  // namespace brokerlab::lab
