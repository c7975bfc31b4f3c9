// `course`, and the background process that a challenge may need.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> course_commands();

}  // namespace brokerlab::lab
