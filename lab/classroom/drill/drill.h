// `drill`: tries a student's own producer or consumer under a seeded series of faults.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command drill_command();

}  // namespace brokerlab::lab
