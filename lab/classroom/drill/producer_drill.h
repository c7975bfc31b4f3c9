// The drill of a producer: it is given values, writes them, and prints each once it is safe.
#pragma once
#include "lab/classroom/drill/drill_run.h"

namespace brokerlab::lab {

[[nodiscard]] DrillRecord drill_producer(Context& context, const DrillOptions& options);

}  // namespace brokerlab::lab
