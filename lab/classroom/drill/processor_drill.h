// The drill of a read-process-write program: the lab writes values to one topic, and the program
// must copy each to another topic exactly once.
#pragma once
#include "lab/classroom/drill/drill_run.h"

namespace brokerlab::lab {

[[nodiscard]] DrillRecord drill_processor(Context& context, const DrillOptions& options);

}  // namespace brokerlab::lab
