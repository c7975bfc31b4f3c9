// The options of `load start`, which a load's own process takes too.
#pragma once
#include <vector>

#include "lab/cluster/clients.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Parameter> load_parameters();
[[nodiscard]] LoadPlan plan_load(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
