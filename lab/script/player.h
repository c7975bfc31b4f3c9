// Plays a checked script, line by line, and shows each command with its result.
#pragma once
#include "lab/cluster/context.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

// `context` has a seed. The first line that fails ends it: what it threw is thrown on, with
// FILE:LINE in front.
void play_script(Context& context, const Script& script);

}  // namespace brokerlab::lab
