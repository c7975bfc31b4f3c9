// The commands and facts about consumer groups.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> consumer_group_commands();
[[nodiscard]] std::vector<FactDefinition> consumer_group_facts();

}  // namespace brokerlab::lab
