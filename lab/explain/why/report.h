// An explanation in words and in JSON.
#pragma once
#include <string>

#include "lab/command/console.h"
#include "lab/explain/why/finding.h"

namespace brokerlab::lab {

[[nodiscard]] Output report_explanation(const Console& console, const Snapshot& cluster,
                                        const std::string& subject, const Explanation& findings);

}  // namespace brokerlab::lab
