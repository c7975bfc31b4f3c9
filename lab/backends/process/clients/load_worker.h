// The body of a load's background process: a producer of numbered records and a reader.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// After SIGTERM the worker waits so long for the answers to its last writes: a failover's worth.
[[nodiscard]] inline Duration load_drain_time(const TimeUnits& units) { return 2 * units.session; }

// Returns after SIGTERM.
[[nodiscard]] Output run_load(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
