// What a script may ask of the lab that real Kafka, untouched, cannot be made to do.
#pragma once
#include "lab/cluster/context.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// Throws BadUsage, with the reason, for the first such option of `run` or line of the script.
void check_run_on_kafka(const Context& context, const Arguments& options, const Script& script,
                        const std::vector<Variables>& variants);

}  // namespace brokerlab::lab
