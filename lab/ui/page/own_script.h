// A script that the user has written, opened or been sent.
#pragma once
#include <string>
#include <vector>

#include "lab/ui/page/scenario.h"

namespace brokerlab::lab {

struct Mistake {
  int line = 0;  // 0 if it belongs to no line.
  std::string text;
};

// The plan of a script that is not trusted. `name` becomes a plain file name that ends in .lab, so
// it names no folder and no item of a course. Throws BadUsage if the text is too long, or no text.
[[nodiscard]] Plan plan_of_script(const std::string& name, const std::string& source);

[[nodiscard]] bool is_mystery(const Script& script);  // It is a challenge that asks a question.

// For a script that is not trusted, they include each line that the page may not run.
[[nodiscard]] std::vector<Mistake> mistakes_in(const Plan& plan);
void require_no_mistake(const Plan& plan);  // Throws BadUsage, with FILE:LINE for each.

}  // namespace brokerlab::lab
