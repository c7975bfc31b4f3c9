// Grades many answers at once, each by a grader process, and keeps each to its time and disk.
#pragma once
#include <vector>

#include "lab/classroom/grade/submission.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

inline constexpr const char* kDefaultAnswerTimeLimit = "50session";

// Gives every submission a grade. Each job is `pattern` with the submission's variant and mode. A
// run that was starved is repeated with longer timers.
void grade_all(Console& console, const Script& exercise, const Job& pattern, std::size_t at_once,
               std::vector<Submission>& submissions);

}  // namespace brokerlab::lab
