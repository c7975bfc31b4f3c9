// An operator's commands: growing and deleting topics, moving replicas, and metrics.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> topic_change_commands();
[[nodiscard]] std::vector<Command> reassign_commands();
[[nodiscard]] Command metrics_command();

[[nodiscard]] FactDefinition metric_definition();

}  // namespace brokerlab::lab
