// Sorts the files by student, and picks each student's answer.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/classroom/answers/find_answer.h"
#include "lab/classroom/answers/handed_files.h"
#include "lab/classroom/answers/site_names.h"

namespace brokerlab::lab {

// All that one student has sent. It becomes one row of the grades.
struct HandedIn {
  std::string name;  // The student's name and number on the site, or else the file's path.
  std::optional<SiteStudent> student;
  std::string file;  // The one that has the answer.
  std::string text;  // That file's.
  FoundAnswer answer;
  std::string problem;                   // If it is not empty, it says why there is no answer.
  std::vector<std::string> passed_over;  // A sentence about each of the other files.
};

// Files belong together only if a site has named them so.
[[nodiscard]] std::vector<HandedIn> sort_by_student(const std::vector<HandedFile>& files,
                                                    const WantedChallenge& challenge,
                                                    Console& console);
// For files that are known to be one student's. There may be none.
[[nodiscard]] HandedIn pick_answer(std::string name, const std::vector<HandedFile>& files,
                                   const WantedChallenge& challenge);

}  // namespace brokerlab::lab
