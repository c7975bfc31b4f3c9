// The sockets from which the lab's own clients connect.
#pragma once
#include <optional>
#include <string>

#include "brokerd/io/port_book.h"
#include "lab/cluster/context.h"

struct sockaddr;

namespace brokerlab::lab {

// Like socket(2). An IPv4 socket gets the address 127.0.0.2, so that the port which the kernel
// picks for it cannot be the one that a stopped broker wants back on 127.0.0.1.
[[nodiscard]] int open_client_socket(int domain, int type, int protocol);

// Connects only to a port on which a broker of this lab listens. The port of a dead one may have
// passed to another cluster, which would take our records as its own. Threads may share it.
class PortGuard {
 public:
  explicit PortGuard(const Context& context);

  // 0 if it is connected or under way, or else the error: ECONNREFUSED for a port that is not ours.
  [[nodiscard]] int connect(int socket, const sockaddr* address, unsigned size) const;

 private:
  std::optional<io::PortBook> ports_;  // Empty for real Kafka, which has its own network.
};

}  // namespace brokerlab::lab
