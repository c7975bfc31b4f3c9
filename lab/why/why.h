// `why`: the chains of causes behind the state of a partition or a broker.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command why_command();

}  // namespace brokerlab::lab
