// IPv4 addresses. A broker opens its connections from 127.0.1.ID, so that the other end can tell a
// peer from a client, and knows which cuts apply.
#pragma once
#include <netinet/in.h>

#include <optional>

#include "brokerd/base/ids.h"
#include "shm/faults.h"

namespace brokerlab::io {

[[nodiscard]] std::optional<sockaddr_in> resolve(const Endpoint& endpoint);
[[nodiscard]] Endpoint endpoint_of(const sockaddr_in& address);

// Nothing if `target` is not on this machine, or the id is too large for an address.
[[nodiscard]] std::optional<sockaddr_in> source_address(BrokerId self, const sockaddr_in& target);
[[nodiscard]] shm::Party party_at(const sockaddr_in& source);

}  // namespace brokerlab::io
