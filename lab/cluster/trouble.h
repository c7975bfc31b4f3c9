// The worst problem of a partition, in the words that every view uses.
#pragma once
#include <string_view>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct PartitionTrouble {
  std::string_view name;  // "" if all is well.
  bool grave = false;     // Writes fail or may be lost.
};

[[nodiscard]] PartitionTrouble trouble_of(const Snapshot& cluster,
                                          const PartitionStatus& partition);

}  // namespace brokerlab::lab
