// freeze, thaw, step and speed: the lab clock, by hand.
#pragma once
#include <vector>

#include "lab/cluster/context.h"
#include "lab/parser/parser.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> clock_commands();

// Runs a command. If it waits in vain while the clock is frozen or slowed, its refusal says so.
[[nodiscard]] Output run_minding_the_clock(Context& context, const Invocation& invocation);

}  // namespace brokerlab::lab
