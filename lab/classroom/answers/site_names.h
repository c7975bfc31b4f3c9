// How Moodle and Canvas name each student's files in a download of all submissions.
//
//   Moodle  Ann Lee_1001_assignsubmission_file/answer.txt    or ..._file_answer.txt, with no folder
//   Canvas  leeann_1001_77012_answer.txt                     1001 is the user, and 77012 the file
//           leeann_LATE_1001_text.html                       from the text box, and late
//           anon_x7Kp2_77012_answer.txt                      with anonymous grading
#pragma once
#include <optional>
#include <string>
#include <vector>

namespace brokerlab::lab {

struct SiteStudent {
  std::string site;  // "moodle" or "canvas"
  std::string id;    // Moodle's participant number, or Canvas's user ID.
  std::string name;  // As the site has spelled it in the path.
};

// For each path, the student whom it names. The outermost folder or file that names one decides.
[[nodiscard]] std::vector<std::optional<SiteStudent>> students_named_by(
    const std::vector<std::string>& paths);

}  // namespace brokerlab::lab
