// The grades in the forms that Moodle, Canvas and Gradescope import.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/classroom/grade/csv_file.h"
#include "lab/classroom/grade/submission.h"

namespace brokerlab::lab {

// A site's sheet, with a row for each student. Only students who have a mark get one entered, so
// the site keeps what it has for the others.
class Gradebook {
 public:
  // Each reads the file that the site gave, or begins a new sheet if there is no such file.
  // `out_of` is the full mark, unless the file has one. They throw BadUsage.
  [[nodiscard]] static Gradebook moodle(const std::string& path, std::optional<double> out_of);
  [[nodiscard]] static Gradebook canvas(const std::string& path, std::optional<double> out_of,
                                        const std::string& assignment);

  // Writes the file, and returns a message that says who is not in it.
  [[nodiscard]] std::string enter(const std::vector<Submission>& submissions);

  // Without this, a mark that is there stays. Text, such as Canvas's EX for "excused", always does.
  bool replaces_marks = false;

 private:
  [[nodiscard]] std::vector<std::string>* row_of(const SiteStudent& student);
  // Returns false if the cell has something else, which must stay.
  [[nodiscard]] bool enter_mark(std::vector<std::string>& row, const Grade& grade) const;

  std::string site_;
  std::string path_;
  CsvFile sheet_;
  bool is_new_ = false;
  std::optional<double> out_of_;
  bool has_decimal_comma_ = false;
  std::size_t id_column_ = 0;
  std::size_t mark_column_ = 0;
  std::optional<std::size_t> name_column_;
  std::optional<std::size_t> comment_column_;
};

// The text of results.json.
[[nodiscard]] std::string gradescope_results(const Submission& submission,
                                             std::optional<double> out_of);

}  // namespace brokerlab::lab
