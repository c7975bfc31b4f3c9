// What an operator has asked for and the cluster has not finished: reassignments and deletions.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<const PartitionStatus*> moving_partitions(const Snapshot& cluster);

// Where the partition is going, and how far each replica that it waits for has got. One line.
[[nodiscard]] Output show_move(const Snapshot& cluster, const PartitionStatus& partition);

// Topics that are marked for deletion. Their names are still taken.
[[nodiscard]] std::vector<std::string> topics_being_deleted(const Snapshot& cluster);

// The brokers that hold a replica of the topic, and that the controller cannot reach at present.
[[nodiscard]] BrokerList holding_up_deletion(const Snapshot& cluster, const std::string& topic);
[[nodiscard]] std::string describe_deletion(const Snapshot& cluster, const std::string& topic);

}  // namespace brokerlab::lab
