// One run of the search for bugs. The seed writes a script: a cluster with its settings, a load and
// a row of faults. The checker watches every step. Then all is repaired, and the cluster must
// become whole again and serve its clients.
#pragma once
#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

struct Trial {
  std::uint64_t seed = 0;
  Lines story;  // All but the repair.
};

// Makes the story up as it goes, for a fault must fit the cluster as it then is. Without `timing`,
// the seed chooses that too.
[[nodiscard]] Trial improvise(SimulatedRun& run, std::uint64_t seed,
                              const std::optional<std::string>& timing);
void replay(SimulatedRun& run, const Lines& story);

}  // namespace brokerlab::sim
