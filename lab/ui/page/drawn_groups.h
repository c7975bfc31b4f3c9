// The consumer groups that the coordinators have posted, for the page. It asks no broker.
#pragma once
#include "lab/cluster/snapshot.h"
#include "lab/command/json.h"

namespace brokerlab::lab {

// A group is drawn as the coordinator on record has it. If that broker is down, it is drawn as that
// broker last had it.
[[nodiscard]] Json drawn_groups(const Snapshot& cluster);

}  // namespace brokerlab::lab
