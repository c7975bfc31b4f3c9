// The addresses by which other machines may reach this one.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

// IPv4 addresses, without loopback. Those of the default route's interface come first, because a
// container bridge or a virtual machine's network is of no use to a phone.
[[nodiscard]] std::vector<std::string> host_addresses();

}  // namespace brokerlab::lab
