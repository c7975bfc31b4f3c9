// Judges what a drill saw, and shows it. No I/O.
#pragma once
#include <string>

#include "lab/classroom/drill/record.h"
#include "lab/command/console.h"
#include "lab/script/outcome.h"

namespace brokerlab::lab {

enum class DrillRole { kProducer, kConsumer, kLock, kProcessor };

[[nodiscard]] DrillVerdict verdict_on(DrillRole role, const DrillRecord& record,
                                      bool forbids_duplicates);
[[nodiscard]] Output show_drill(const Console& console, DrillRole role, const DrillRecord& record,
                                const DrillVerdict& verdict);
[[nodiscard]] std::string show_verdict(const Console& console, const DrillVerdict& verdict);
[[nodiscard]] Json::Fields fields_of(const DrillVerdict& verdict);
// The three parts of the verdict, as the test cases of a JUnit report.
[[nodiscard]] std::vector<Check> checks_of(const DrillVerdict& verdict);

}  // namespace brokerlab::lab
