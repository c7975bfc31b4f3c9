// `course review`: asks the questions again that the user predicted wrongly.
#pragma once
#include <set>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/command.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

[[nodiscard]] Output review_predictions(Context& context, const Arguments& arguments);
// A line that offers the review, or "" if there is nothing to review.
[[nodiscard]] std::string review_offer(Console& console);

// The lines of each section that has such a question. Throws Refused if there is none.
[[nodiscard]] std::set<int> lines_to_review(Console& console, const Script& script,
                                            ClusterMode mode);

}  // namespace brokerlab::lab
