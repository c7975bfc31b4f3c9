// A random story in which `why` is judged after every step, and its advice is followed.
#pragma once
#include <map>
#include <string>

#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

// How often each check was made, by its name.
using CheckCounts = std::map<std::string, std::int64_t>;

// The violation's text has the story and the wrong answer. `outer` is as for SimulatedRun.
[[nodiscard]] std::optional<Violation> play_explained_story(lab::Context& outer, std::uint64_t seed,
                                                            CheckCounts& counts, ClusterMode mode);

}  // namespace brokerlab::sim
