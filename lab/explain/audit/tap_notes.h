// What the journals can say in place of the tap's notes: see brokerd/seam/tap.h.
#pragma once
#include <string>
#include <vector>

#include "brokerd/seam/tap.h"
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// Notes of kind kWritten, made from the journals, for writes of which the tap has none: those that
// release 1.0.0 stored. Each says that a leader may have written any offset from its log's end on.
[[nodiscard]] std::vector<TapNote> leaderships_in_journals(Context& context,
                                                           const std::string& topic);

}  // namespace brokerlab::lab
