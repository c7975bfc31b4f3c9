// The commands that need only processes and shared memory.
#pragma once
#include <vector>

#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> cluster_commands();
[[nodiscard]] std::vector<Command> broker_commands();
[[nodiscard]] std::vector<Command> network_fault_commands();
[[nodiscard]] std::vector<Command> broker_fault_commands();
[[nodiscard]] std::vector<Command> status_commands();
[[nodiscard]] std::vector<Command> expect_commands();
[[nodiscard]] std::vector<Command> event_commands();
[[nodiscard]] std::vector<Command> registry_commands();

}  // namespace brokerlab::lab
