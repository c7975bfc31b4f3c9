// Loopback ports for brokers and controllers.
#pragma once
#include <cstdint>
#include <optional>

#include "brokerd/base/ids.h"
#include "brokerd/io/port_book.h"
#include "lab/cluster/files.h"
#include "lab/cluster/lab_settings.h"

namespace brokerlab::lab {

// 9092 for broker 0, 19092 for broker 1 and so on, or nothing if the id is too high for such a
// port.
[[nodiscard]] std::optional<std::int32_t> classic_port(BrokerId broker);

// A controller's port is one above a broker's: a combined node's own, or else that of the broker
// whose id is the controller's place among the voters. So controller 101 has 19093.
[[nodiscard]] std::optional<std::int32_t> classic_controller_port(const LabSettings& settings,
                                                                  BrokerId controller);

[[nodiscard]] bool is_classic_port(std::int32_t port);

// The classic ports belong to one lab at a time, so that it can add a broker on one.
[[nodiscard]] bool another_lab_has_classic_ports(const io::PortBook& ours);

// While this is open, the kernel gives that port to no outgoing connection. A broker can listen.
[[nodiscard]] Descriptor keep_from_clients(std::int32_t port);

// True if a broker could listen on the port now.
[[nodiscard]] bool port_is_free(std::int32_t port);

// A port that no other lab will pick in the next minute, even before a broker listens on it.
[[nodiscard]] std::int32_t reserve_free_port();

}  // namespace brokerlab::lab
