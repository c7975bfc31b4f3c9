// A run in the simulator, as the page shows it. To go back, it makes the same moves again in a new
// lab. It does that too for a command in the middle of a wait, whose end it has already computed.
#pragma once
#include <memory>

#include "lab/ui/page/page_run.h"

namespace brokerlab::lab {

// Plays the scenario to its end. Throws BadUsage or Refused, also if that takes too long.
[[nodiscard]] std::shared_ptr<PageRun> make_rewindable_run(PageHost& host, Scenario scenario);

}  // namespace brokerlab::lab
