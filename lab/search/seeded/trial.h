// One run of the search for bugs. The seed writes a script: a cluster with its settings, a load and
// a row of faults. The checker watches every step. Then all is repaired, and the cluster must
// recover fully and serve its clients.
#pragma once
#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

struct Trial {
  std::uint64_t seed = 0;
  Lines story;  // Every line except the repair.
};

// Writes the story while it plays it, because a fault must fit the cluster as it then is. Without
// `timing`, the seed chooses that too.
[[nodiscard]] Trial play_random_story(SimulatedRun& run, std::uint64_t seed,
                                      const std::optional<std::string>& timing,
                                      ClusterMode mode = ClusterMode::kZooKeeper);
void bring_nodes_back(SimulatedRun& run);  // It lifts every fault first.
void replay(SimulatedRun& run, const Lines& story);

}  // namespace brokerlab::sim
