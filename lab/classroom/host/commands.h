// `doctor` and `labs`, and the two hidden commands behind the man page and the shells' completion.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> host_commands();

}  // namespace brokerlab::lab
