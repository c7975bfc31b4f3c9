// The commands that need no process, thread or socket, in the order in which help shows them. A
// program adds its own to these groups, and defines `command_groups` as the result.
#pragma once
#include <string_view>
#include <vector>

#include "lab/actions/commands.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<CommandGroup> portable_commands(MetricsServer serve_metrics);

// Puts them before the command of that group whose words are `before`, or else at the group's end.
void add_commands(std::vector<CommandGroup>& groups, std::string_view title,
                  const std::vector<Command>& commands, std::string_view before = "");

}  // namespace brokerlab::lab
