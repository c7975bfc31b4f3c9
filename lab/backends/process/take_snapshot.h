// Reads a lab's folders, board and registry into a snapshot.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// Waits a moment for any running broker whose post is out of date.
[[nodiscard]] Snapshot take_snapshot(Lab& lab);

}  // namespace brokerlab::lab
