// `run --observe`: the state of every partition at a script's check, by which two runs of it can be
// compared, whether they ran on the lab or on Kafka.
#pragma once
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// It first lets the cluster finish the changes that need no timer, so that it shows no change that
// is half done.
[[nodiscard]] Output observe(Context& context);

}  // namespace brokerlab::lab
