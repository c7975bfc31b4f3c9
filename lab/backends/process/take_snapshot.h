// Reads a lab's folders, board and metadata into a snapshot.
#pragma once
#include <functional>

#include "lab/backends/process/lab.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// Waits a moment for any running node whose post is out of date. `add_to_node` can
// give each node its view before the metadata is read.
[[nodiscard]] Snapshot take_snapshot(
    Lab& lab, const std::function<void(BrokerStatus&)>& add_to_node = nullptr);

}  // namespace brokerlab::lab
