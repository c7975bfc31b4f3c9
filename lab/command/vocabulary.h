// The commands of this program. lab/app defines the list, and the layers below it only read it.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] const std::vector<CommandGroup>& command_groups();

}  // namespace brokerlab::lab
