// `ctl run`: plays a script or a built-in lesson.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command run_script_command();

}  // namespace brokerlab::lab
