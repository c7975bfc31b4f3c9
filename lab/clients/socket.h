// The sockets from which the lab's own clients connect.
#pragma once

namespace brokerlab::lab {

// Like socket(2). An IPv4 socket gets the address 127.0.0.2, so that the port which the kernel
// picks for it cannot be the one that a stopped broker wants back on 127.0.0.1.
[[nodiscard]] int open_client_socket(int domain, int type, int protocol);

}  // namespace brokerlab::lab
