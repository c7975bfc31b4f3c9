// Faults that only a simulator can time exactly: they happen between two steps, or inside a write.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::sim {

[[nodiscard]] std::vector<lab::Command> glitch_commands();

}  // namespace brokerlab::sim
