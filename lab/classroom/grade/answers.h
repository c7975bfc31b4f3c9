// Finding and reading the files that students have handed in.
#pragma once
#include <string>
#include <vector>

#include "lab/classroom/grade/job.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

struct Submission {
  std::string name;  // Its path, from the folder that was given if there was just one.
  std::string path;  // Empty for the exercise's own solution.
  std::optional<Grade> grade;
  int runs = 0;
  Duration took{};  // How long the last run took.
};

// Each path is a file, or a folder in which every .lab and .txt file counts, at any depth, except
// `exercise`. The others are named in a note. Throws BadUsage.
[[nodiscard]] std::vector<Submission> find_submissions(const std::vector<std::string>& paths,
                                                       const std::string& exercise,
                                                       Console& console);

// Throws BadUsage unless it is a plain file within the limit.
[[nodiscard]] std::string read_answer(const std::string& path);

}  // namespace brokerlab::lab
