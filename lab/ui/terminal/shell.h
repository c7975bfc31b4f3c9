// `ctl shell`: commands and the lines of a script, at a prompt.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command shell_command();

// Runs until `exit` or the end of the input. Returns the number of lines that failed. Ctrl-C ends
// only the command that is running.
[[nodiscard]] int run_shell(const Context& outer);

}  // namespace brokerlab::lab
