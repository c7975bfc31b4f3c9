// `sim`: the search for bugs, and the search for a lost write.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::sim {

[[nodiscard]] lab::Command sim_command();

}  // namespace brokerlab::sim
