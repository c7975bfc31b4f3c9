// The grades as a table, as JSON and as CSV.
#pragma once
#include <string>
#include <vector>

#include "lab/classroom/grade/submission.h"

namespace brokerlab::lab {

// Every submission has its grade.
[[nodiscard]] Output show_grades(const Console& console, const Job& job,
                                 const std::vector<Submission>& submissions);
[[nodiscard]] std::string grades_as_csv(const std::vector<Submission>& submissions);
[[nodiscard]] std::string count_grades(const std::vector<Submission>& submissions);  // A sentence.

}  // namespace brokerlab::lab
