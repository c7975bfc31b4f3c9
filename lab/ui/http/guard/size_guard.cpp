#include "lab/ui/http/guard/size_guard.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/select.h>
#include <sys/socket.h>

#include <chrono>

namespace brokerlab::lab {
namespace {

constexpr std::chrono::milliseconds kSizeCheckInterval{50};

// It is 0 for any other descriptor, and for one that is closed.
std::uint64_t bytes_received_on_port(int descriptor, int port) {
  sockaddr_in address{};
  socklen_t size = sizeof(address);
  if (::getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      address.sin_family != AF_INET || ntohs(address.sin_port) != port)
    return 0;
  tcp_info info{};
  size = sizeof(info);
  ::getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

}  // namespace

std::jthread guard_connection_size(int port, std::uint64_t bytes_max) {
  return std::jthread([port, bytes_max](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(kSizeCheckInterval);
      // The library serves no higher descriptor. It closes the socket itself, when its read fails.
      for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) {
        if (bytes_received_on_port(descriptor, port) <= bytes_max) continue;
        const linger reset{.l_onoff = 1,
                           .l_linger = 0};  // The sender then fails, and does not wait.
        ::setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
        ::shutdown(descriptor, SHUT_RDWR);
      }
    }
  });
}

}  // namespace brokerlab::lab
