// A page for each student: the grade, what each check saw, what was run, and `why`.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/classroom/grade/submission.h"

namespace brokerlab::lab {

// Writes NAME.html for each. It never replaces a file that is not such a page.
void write_feedback_pages(const std::string& folder, const std::string& title,
                          const std::vector<Submission>& submissions);

[[nodiscard]] std::string html_text(std::string_view text);

}  // namespace brokerlab::lab
