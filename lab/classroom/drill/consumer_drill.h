// The drill of a consumer: the lab writes values, and the program prints each that it has
// processed.
#pragma once
#include "lab/classroom/drill/drill_run.h"

namespace brokerlab::lab {

[[nodiscard]] DrillRecord drill_consumer(Context& context, const DrillOptions& options);

}  // namespace brokerlab::lab
