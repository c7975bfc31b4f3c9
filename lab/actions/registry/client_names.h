// Naming and describing the lab's own clients of the registry.
#pragma once
#include <string>

#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Both take a name with or without "client:", in capitals or not.
[[nodiscard]] Type client_name_type();
[[nodiscard]] std::string bare_client_name(std::string_view text);

// Throws Refused, with the names that there are.
[[nodiscard]] const ZnodeClientStatus& require_client(const Snapshot& cluster,
                                                      std::string_view name);
// True if it has a process, or a session that has still to end.
[[nodiscard]] bool is_present(const Snapshot& cluster, const ZnodeClientStatus& client);

// "running", "paused", "isolated" or "ended".
[[nodiscard]] std::string state_of_client(const Snapshot& cluster, const ZnodeClientStatus& client);
// Completes "It ...", such as "holds /lock". This is what the client believes, and may be untrue.
[[nodiscard]] std::string belief_of_client(const ZnodeClientStatus& client);

}  // namespace brokerlab::lab
