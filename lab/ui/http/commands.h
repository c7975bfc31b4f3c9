// `web`, `record` and `replay`.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command web_command();
[[nodiscard]] std::vector<Command> recording_commands();

}  // namespace brokerlab::lab
