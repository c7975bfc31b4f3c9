// What the cluster has yet to do about the present faults and deaths, as the lab can tell from
// outside. A change that a fault rules out is not pending.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// The first such change, to complete "Waiting for ...".
[[nodiscard]] std::optional<std::string> pending_change(const Snapshot& cluster);

// Waits until every remaining change waits for a session's end, the lag limit or a throttle. It
// gives up silently after two sessions.
void await_prompt_changes(Context& context);

// "Broker 2 is silent: its session ends in 3.1 s", for the first to end. "" if none is silent.
[[nodiscard]] std::string session_countdown(const Snapshot& cluster);

}  // namespace brokerlab::lab
