// The facts that the registry and the board can answer.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<FactDefinition> cluster_facts();

}  // namespace brokerlab::lab
