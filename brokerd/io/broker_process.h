// A broker on the real platform: sockets, files, shared memory and signals.
#pragma once
#include "brokerd/base/event.h"
#include "brokerd/config/broker_config.h"

namespace brokerlab::io {

// Ends the process: with status 0 after a clean stop, and otherwise with 1 and a FATAL line.
// Throws std::runtime_error if the lab's folder cannot be used.
[[noreturn]] void run_broker(BrokerConfig config, EventId cause);

}  // namespace brokerlab::io
