// The gateway's process: its sockets and its timers.
//
// Whatever happens, it takes a turn. In a turn it catches up with the registry, and then takes one
// frame from each connection in rotation. It takes nothing from a client that has not read its last
// reply, and no write while the clients have used up their share of the brokers' time. TCP then
// slows the sender down.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::gateway {

[[nodiscard]] lab::Command command();

}  // namespace brokerlab::gateway
