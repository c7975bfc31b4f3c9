// When a trap springs, and the event that tells of it, for real brokers and simulated ones.
#pragma once
#include <optional>

#include "brokerd/base/event.h"
#include "brokerd/wire/api_key.h"
#include "shm/faults.h"

namespace brokerlab::io {

enum class TrapMoment { kBeforeHandling, kAtReply };

[[nodiscard]] bool has_trap(const shm::FaultTable& table, BrokerId broker, wire::ApiKey api,
                            TrapMoment moment);
// Removes the trap from the table, if there is one.
[[nodiscard]] std::optional<shm::Fault> take_trap(shm::FaultTable& table, BrokerId broker,
                                                  wire::ApiKey api, TrapMoment moment);
[[nodiscard]] Event trap_event(const shm::Fault& trap, const shm::Voters& voters);

}  // namespace brokerlab::io
