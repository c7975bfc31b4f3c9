// What `ctl` says when it is given no command: the next steps in the course and in the lab.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

// It fits a terminal of 80 columns and 24 rows. It changes nothing, and it does not fail if the
// lab or the course cannot be read.
[[nodiscard]] Output what_next(Context& context);

}  // namespace brokerlab::lab
