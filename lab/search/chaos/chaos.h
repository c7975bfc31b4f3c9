// `chaos`: seeded random faults on real processes under load, and a verdict on the damage.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command chaos_command();

}  // namespace brokerlab::lab
