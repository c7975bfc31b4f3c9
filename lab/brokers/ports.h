// Loopback ports for brokers.
#pragma once
#include <cstdint>
#include <optional>

#include "brokerd/base/ids.h"

namespace brokerlab::lab {

// 19092, 29092 and so on, while they last.
[[nodiscard]] std::optional<std::int32_t> classic_port(BrokerId broker);

// A broker could listen on it now.
[[nodiscard]] bool port_is_free(std::int32_t port);

// A port that no other lab will pick in the next minute, even before a broker listens on it.
[[nodiscard]] std::int32_t reserve_free_port();

}  // namespace brokerlab::lab
