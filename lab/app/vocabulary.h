// Every command and every fact. A new group is added in vocabulary.cpp, and nowhere else.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] const std::vector<CommandGroup>& command_groups();
[[nodiscard]] const std::vector<FactDefinition>& fact_definitions();

}  // namespace brokerlab::lab
