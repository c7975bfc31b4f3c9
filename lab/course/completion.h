// What the word under the cursor could become, going by the commands' definitions and the cluster.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// Sorted. `line` ends at the cursor. `other_words` may begin a line, as the commands may.
[[nodiscard]] std::vector<std::string> completions(const std::string& line, const Snapshot& cluster,
                                                   const std::vector<std::string>& other_words);

}  // namespace brokerlab::lab
