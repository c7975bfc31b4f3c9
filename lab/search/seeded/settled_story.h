// A random script that real Kafka can play too. The cluster comes to rest after each step, and
// steps that would race with one another are not drawn, so both systems must pass through the same
// states.
#pragma once
#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

// Afterwards the script is the lines that `run` has played. It stops early if an invariant breaks.
void play_settled_story(SimulatedRun& run, std::uint64_t seed, ClusterMode mode);

}  // namespace brokerlab::sim
