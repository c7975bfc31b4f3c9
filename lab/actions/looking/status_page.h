// The text of `status`, which a class looks at most. It fits 80x24, and says in capitals what is
// wrong.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct StatusChoice {
  std::vector<const PartitionStatus*> partitions;
  bool every_topic = true;  // No topic was named.
  bool all = false;         // Leave no partition out, even if that fills the screen.
};

[[nodiscard]] std::string status_page(Context& context, const Snapshot& cluster,
                                      const StatusChoice& choice,
                                      const std::vector<std::string>& warnings);

}  // namespace brokerlab::lab
