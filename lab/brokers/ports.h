// Loopback ports for brokers.
#pragma once
#include <cstdint>
#include <optional>

#include "brokerd/base/ids.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

// 19092, 29092 and so on, while they last.
[[nodiscard]] std::optional<std::int32_t> classic_port(BrokerId broker);

[[nodiscard]] bool is_classic_port(std::int32_t port);

// The classic ports belong to one lab at a time. Otherwise a second lab would take that of a broker
// that is down, and get the first one's clients and followers. The claim is a UDP socket, which
// lasts while any process has it open. Not open if there is a claim already, unless `joins` it.
[[nodiscard]] Descriptor claim_classic_ports(bool joins);

// A broker could listen on it now.
[[nodiscard]] bool port_is_free(std::int32_t port);

// A port that no other lab will pick in the next minute, even before a broker listens on it.
[[nodiscard]] std::int32_t reserve_free_port();

}  // namespace brokerlab::lab
