// The grades as a table, as JSON and as CSV.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/classroom/grade/submission.h"

namespace brokerlab::lab {

// Every submission has its grade.
[[nodiscard]] Output show_grades(const Console& console, const Job& job,
                                 const std::vector<Submission>& submissions);
// If the file has a mark that would be lost, it is first copied to another name.
void write_grades_csv(Console& console, const std::string& path,
                      const std::vector<Submission>& submissions);
// True if the headings are those that this release or an earlier one writes.
[[nodiscard]] bool is_grades_csv(std::string_view first_bytes);
[[nodiscard]] std::string count_grades(const std::vector<Submission>& submissions);  // A sentence.

}  // namespace brokerlab::lab
