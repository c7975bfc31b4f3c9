// `grade`, the process that it starts for each answer, and the replay of `course submit`.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command grade_command();
[[nodiscard]] Command grader_command();
[[nodiscard]] Command answer_replay_command();

}  // namespace brokerlab::lab
