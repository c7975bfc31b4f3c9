// `watch`: the cluster's state and its latest events, live in a terminal, with keys for the faults.
#pragma once
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Command watch_command();

}  // namespace brokerlab::lab
