// `run --observe`: the state of every partition at a script's check, by which two runs of it can be
// compared, be they on the lab or on Kafka.
#pragma once
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// It first lets the cluster finish what needs no timer, so that it shows no step half taken.
[[nodiscard]] Output observe(Context& context);

}  // namespace brokerlab::lab
