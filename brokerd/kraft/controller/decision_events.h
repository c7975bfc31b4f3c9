// The events that tell of a decision. They are made from its records once those are committed. So
// the journal never says that a leader was elected by records that were later cut off, and a
// decision is reported even if another controller is the one that commits it.
#pragma once
#include <vector>

#include "brokerd/kraft/controller/controller_result.h"

namespace brokerlab::kraft {

// It returns how many unclean elections it has reported.
std::int64_t report_decision(const ControllerContext& controller,
                             const std::vector<AppliedRecord>& batch);

}  // namespace brokerlab::kraft
