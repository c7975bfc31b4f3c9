// A load's background process: a producer of numbered records, and a reader. SIGTERM ends it.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/clients.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command load_worker_command();
// The words of the command that carries out this plan.
[[nodiscard]] std::vector<std::string> load_worker_arguments(const LoadPlan& plan);

}  // namespace brokerlab::lab
