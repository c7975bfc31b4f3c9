// Grades many answers at once, each by a grader process, and keeps each to its time and disk.
#pragma once
#include <vector>

#include "lab/classroom/grade/answers.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

// Gives every submission a grade. The labs are made below the folder of `context`. A run that was
// starved is repeated with longer timers.
void grade_all(Context& context, const Script& exercise, const Job& pattern, std::size_t at_once,
               std::vector<Submission>& submissions);

}  // namespace brokerlab::lab
