// The commands and facts that read the ledger and the brokers' segment files.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command audit_command();
[[nodiscard]] Command replicas_command();
[[nodiscard]] std::vector<FactDefinition> audit_facts();

}  // namespace brokerlab::lab
