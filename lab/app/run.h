// `ctl run`: plays a script or a built-in lesson.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> script_commands();

}  // namespace brokerlab::lab
