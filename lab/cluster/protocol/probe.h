// Finds out, by asking as a client would, whether a partition's leader can be reached.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/fact.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// For each of the partitions that `broker` does not serve as leader, the reason, as a clause such
// as "broker 2 is not running".
[[nodiscard]] std::map<std::int32_t, std::string> probe_leader(
    Context& context, const Snapshot& cluster, BrokerId broker, const std::string& topic,
    const std::vector<std::int32_t>& partitions);

[[nodiscard]] FactDefinition serving_definition();

}  // namespace brokerlab::lab
