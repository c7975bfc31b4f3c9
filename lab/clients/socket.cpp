#include "lab/clients/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace brokerlab::lab {

int open_client_socket(int domain, int type, int protocol) {
  const int socket = ::socket(domain, type | SOCK_CLOEXEC, protocol);
  if (socket < 0 || domain != AF_INET) return socket;
  // None of this is vital: where a call fails, the socket still connects.
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Leaves the choice of port to connect(), which can share one between destinations.
  ::setsockopt(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
  const sockaddr_in source{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  (void)::bind(socket, reinterpret_cast<const sockaddr*>(&source), sizeof source);
  return socket;
}

}  // namespace brokerlab::lab
