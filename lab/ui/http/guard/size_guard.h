// Ends each connection to a port that has sent too many bytes.
//
// cpp-httplib keeps a request's line and headers in memory, however long they are, and has no hook
// that runs before they end. So this asks the kernel how much each of our sockets has received.
// It has a folder of its own, because linux/tcp.h cannot be compiled together with httplib.h.
#pragma once
#include <cstdint>
#include <thread>

namespace brokerlab::lab {

// It looks 20 times a second, until the thread is destroyed.
[[nodiscard]] std::jthread guard_connection_size(int port, std::uint64_t bytes_max);

}  // namespace brokerlab::lab
