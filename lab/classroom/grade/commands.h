// `grade`, and the process that it starts for each answer.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command grade_command();
[[nodiscard]] Command grader_command();

}  // namespace brokerlab::lab
