// The one way in which a command is run, whether it was typed, clicked or read from a script.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

// Throws BadUsage if the back end cannot do it. If the command times out while the clock is frozen
// or slowed, its refusal says so.
[[nodiscard]] Output run_command(Context& context, const Invocation& invocation);

}  // namespace brokerlab::lab
