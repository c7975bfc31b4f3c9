#include "lab/course/handout.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/command/table.h"

namespace brokerlab::lab {

std::string handout_of(const Challenge& challenge) {
  const bool is_mystery =
      std::ranges::count(challenge.lines, ChallengeLine::Kind::kAnswer, &ChallengeLine::kind) > 0;
  // Lines such as `hint` and `check` count wherever they stand, even below `solution`.
  const auto is_for_students = [&](const SourceLine& source) {
    const auto line = std::ranges::find(challenge.lines, source.number, &ChallengeLine::number);
    if (line == challenge.lines.end()) return first_word(source.text) != "solution";
    return line->kind != ChallengeLine::Kind::kSolution;
  };
  std::vector<std::string> lines = {"# To begin: ctl course start THIS_FILE",
                                    challenge.script.lines[0].text};
  for (std::size_t i = 1; i < challenge.script.lines.size(); ++i) {
    const SourceLine& source = challenge.script.lines[i];
    if (!is_for_students(source)) continue;
    lines.push_back(is_mystery ? obscured_line(source.text) : source.text);
  }
  return join(lines, "\n");
}

}  // namespace brokerlab::lab
