// Makes a story as short as it can be while it still shows the same thing.
#pragma once
#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

// The first line stays, because it starts the cluster, but it may lose settings. `still_shows` is
// called at most some hundred times.
[[nodiscard]] Lines shrink(Lines story, const std::function<bool(const Lines&)>& still_shows);

}  // namespace brokerlab::sim
