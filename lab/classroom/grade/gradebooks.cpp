#include "lab/classroom/grade/gradebooks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "brokerd/base/text.h"
#include "lab/classroom/grade/feedback_page.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kCanvasFullMarkRow = "Points Possible";

// Both sites write numbers in the teacher's language, so 1,000.00 may be 1.000,00 or 1 000,00.
bool uses_decimal_comma(std::string_view cell) {
  const std::size_t mark = cell.find_last_of(".,");
  return mark != std::string_view::npos && cell[mark] == ',';
}

std::optional<double> number_in_cell(std::string_view cell) {
  std::string digits = folded_name(cell);
  std::erase(digits, ' ');
  std::erase(digits, uses_decimal_comma(cell) ? '.' : ',');
  std::ranges::replace(digits, ',', '.');
  const std::optional<double> number = parse_decimal(digits);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

// Every mark is scaled to it, so a doubt about it stops the grading.
double full_mark_in(std::string_view cell, const std::string& path) {
  const std::optional<double> number = number_in_cell(cell);
  const std::size_t mark = trim(cell).find_first_of(".,");
  const bool may_be_thousands = mark != std::string_view::npos && trim(cell).size() - mark == 4;
  if (number && !may_be_thousands) return *number;
  throw BadUsage(fmt::format("The full mark in {} is {}, which {}", in_quotes(path),
                             in_quotes(cell),
                             number ? "can be read in two ways. Write it with two decimals."
                                    : "is no number. Download the file again."));
}

bool is_canvas_full_mark_row(const std::vector<std::string>& row) {
  return std::ranges::count(row, folded_name(kCanvasFullMarkRow), folded_name) > 0;
}

// In Moodle's worksheet the full mark is the same in every row. That finds its column in any
// language. The marks come just before it, and they may all be the same too.
std::optional<std::size_t> moodle_full_mark_column(const CsvFile& sheet) {
  if (const auto column = sheet.column("Maximum grade")) return column;
  if (sheet.rows.size() < 2) return std::nullopt;
  for (std::size_t column = sheet.rows[0].size() - 1; column > 1; --column) {
    const std::string& first = sheet.rows[1][column];
    const auto is_same = [&](const std::vector<std::string>& row) { return row[column] == first; };
    if (first.find_first_of(".,") != std::string::npos && number_in_cell(first) &&
        std::all_of(sheet.rows.begin() + 1, sheet.rows.end(), is_same)) {
      return column;
    }
  }
  return std::nullopt;
}

// "1001" for "Participant 1001", and for the "1001.0" that some programs make of a number.
std::string_view number_at_end(std::string_view cell) {
  cell = trim(cell);
  if (cell.ends_with(".0")) cell.remove_suffix(2);
  return cell.substr(cell.find_last_not_of("0123456789") + 1);
}

// Moodle takes some marks out of a name before it names a folder.
std::string ascii_letters_of(std::string_view name) {
  std::string letters = folded_name(name);
  std::erase_if(letters, [](unsigned char letter) { return std::isalpha(letter) == 0; });
  return letters;
}

std::string verdict_and_reason(const Grade& grade) {
  return std::string(trim(capitalized(verdict_name(grade.verdict)) + ". " + grade.reason));
}

// True for a comment that `grade` has written.
bool begins_with_a_verdict(const std::string& comment) {
  using enum Grade::Verdict;
  return std::ranges::any_of(std::array{kPassed, kFailed, kRejected, kTimeout}, [&](auto verdict) {
    return comment.starts_with(verdict_and_reason({verdict}));
  });
}

Json scaled_points(double points, const Grade& grade, std::optional<double> out_of) {
  return Json::verbatim(format_points(points * out_of.value_or(grade.worth()) / grade.worth()));
}

}  // namespace

// Moodle's importer needs the columns Identifier, Grade and Last modified (grade). It finds the
// student by the number after "Participant".
Gradebook Gradebook::moodle(const std::string& path, std::optional<double> out_of) {
  const std::optional<CsvFile> given = read_csv_file(path);
  Gradebook book;
  book.site_ = "moodle";
  book.path_ = path;
  book.out_of_ = out_of;
  book.sheet_ = given.value_or(CsvFile{
      {{"Identifier", "Full name", "Grade", "Last modified (grade)", "Feedback comments"}}});
  const CsvFile& sheet = book.sheet_;
  const std::optional<std::size_t> full_mark = moodle_full_mark_column(sheet);
  const bool is_english = sheet.column("Identifier") && sheet.column("Grade");
  const bool has_participants = sheet.rows.size() > 1 && !number_at_end(sheet.rows[1][0]).empty();
  if ((!is_english && !(full_mark && has_participants)) || sheet.column("Scale")) {
    throw BadUsage(fmt::format(
        "--moodle: {} is not the worksheet of an assignment that is graded in points, with its "
        "headings in the first line. In Moodle, "
        "choose \"Download grading worksheet\".",
        in_quotes(path)));
  }
  book.id_column_ = sheet.column("Identifier").value_or(0);
  book.mark_column_ = is_english ? *sheet.column("Grade") : *full_mark - 1;
  book.name_column_ = sheet.column("Full name");
  book.comment_column_ = sheet.column("Feedback comments");
  if (full_mark && sheet.rows.size() > 1) {
    const std::string& cell = sheet.rows[1][*full_mark];
    book.out_of_ = full_mark_in(cell, path);
    book.has_decimal_comma_ = uses_decimal_comma(cell);
  }
  // A sheet that we began has no full mark, and takes more students the next time.
  book.is_new_ = !full_mark;
  return book;
}

// Canvas's importer needs Student and ID first, and Section just before the assignments. It finds
// the student by ID, and the assignment by its heading, which is "TITLE" or "TITLE (NUMBER)".
Gradebook Gradebook::canvas(const std::string& path, std::optional<double> out_of,
                            const std::string& assignment) {
  const std::optional<CsvFile> given = read_csv_file(path);
  Gradebook book;
  book.site_ = "canvas";
  book.path_ = path;
  book.out_of_ = out_of;
  book.sheet_ = given.value_or(
      CsvFile{{{"Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment},
               {kCanvasFullMarkRow, "", "", "", "", ""}}});
  const CsvFile& sheet = book.sheet_;
  const std::optional<std::size_t> section = sheet.column("Section");
  if (!sheet.column("ID") || !section) {
    throw BadUsage(
        fmt::format("--canvas: {} exists, and is not a gradebook that Canvas has exported, with "
                    "the headings in its first line. Export it again, or choose another name.",
                    in_quotes(path)));
  }
  book.id_column_ = *sheet.column("ID");
  book.name_column_ = sheet.column("Student");
  std::vector<std::string> titles;
  std::vector<std::size_t> columns;
  for (std::size_t column = *section + 1; column < sheet.rows[0].size(); ++column) {
    const std::string heading = folded_name(sheet.rows[0][column]);
    const bool has_number = heading.ends_with(')') && heading.find(" (") != std::string::npos;
    const std::string title = has_number ? heading.substr(0, heading.rfind(" (")) : heading;
    if (has_number) titles.push_back(in_quotes(trim(sheet.rows[0][column])));
    if (title == folded_name(assignment) || heading == folded_name(assignment))
      columns.push_back(column);
  }
  if (columns.size() != 1) {
    throw BadUsage(
        fmt::format("--canvas: {} has {} column {} after Section. Name one with --assignment{}.",
                    in_quotes(path), columns.empty() ? "no" : "more than one",
                    in_quotes(assignment), titles.empty() ? "" : ": " + listed(titles, "or")));
  }
  book.mark_column_ = columns[0];
  // Canvas's own export has a number in each assignment's heading. Ours has none.
  book.is_new_ = !given || titles.empty();
  if (book.is_new_) return book;
  const auto row = std::ranges::find_if(sheet.rows, is_canvas_full_mark_row);
  if (row != sheet.rows.end()) {
    const std::string& cell = (*row)[columns[0]];
    // An assignment for extra credit has 0 points possible.
    if (const double full_mark = full_mark_in(cell, path); full_mark > 0) book.out_of_ = full_mark;
    book.has_decimal_comma_ = uses_decimal_comma(cell);
  } else if (!out_of) {
    throw BadUsage(fmt::format(
        "--canvas: {} has no row \"{}\", so the full mark is not known. Give it with --out-of.",
        in_quotes(path), kCanvasFullMarkRow));
  }
  return book;
}

std::vector<std::string>* Gradebook::row_of(const SiteStudent& student) {
  // Anonymous grading gives an ID that no gradebook has.
  if (student.site != site_ || student.id.empty() || student.name == "anon") return nullptr;
  for (std::size_t i = 1; i < sheet_.rows.size(); ++i) {
    std::vector<std::string>& row = sheet_.rows[i];
    if (number_at_end(row[id_column_]) != student.id) continue;
    // In an assignment for teams, Moodle's number is the team's, and may be another person's too.
    const bool is_another =
        site_ == "moodle" && name_column_ &&
        ascii_letters_of(student.name).find(ascii_letters_of(row[*name_column_])) ==
            std::string::npos;
    return is_another ? nullptr : &row;
  }
  if (!is_new_) return nullptr;
  std::vector<std::string>& row = sheet_.rows.emplace_back(sheet_.rows[0].size());
  row[id_column_] = (site_ == "moodle" ? "Participant " : "") + student.id;
  // A spreadsheet would take a name that begins with one of these for a formula.
  const std::size_t start = std::min(student.name.find_first_not_of("=+-@ "), student.name.size());
  if (name_column_) row[*name_column_] = printable(student.name.substr(start));
  return &row;
}

bool Gradebook::enter_mark(std::vector<std::string>& row, const Grade& grade) const {
  std::string mark = scaled_points(grade.points(), grade, out_of_).text();
  const std::string_view cell = trim(row[mark_column_]);
  const std::optional<double> before = number_in_cell(row[mark_column_]);
  const bool is_free = cell.empty() || cell == "-" || (before && replaces_marks);
  // A site rounds a mark to two decimals.
  const bool is_same = before && std::abs(*before - number_in_cell(mark).value_or(0)) < 0.006;
  if (!is_free && !is_same) return false;
  if (has_decimal_comma_) std::ranges::replace(mark, '.', ',');
  if (!is_same) row[mark_column_] = mark;
  if (!comment_column_) return true;
  std::string& comment = row[*comment_column_];
  // Moodle shows a comment as HTML.
  if (trim(comment).empty() || (replaces_marks && begins_with_a_verdict(comment))) {
    comment = html_text(verdict_and_reason(grade));
  }
  return true;
}

std::string Gradebook::enter(const std::vector<Submission>& submissions) {
  // In a sheet that we began, new marks must have the full mark of those that stay.
  const bool has_own_full_mark =
      is_new_ && sheet_.rows.size() > 1 && is_canvas_full_mark_row(sheet_.rows[1]);
  if (has_own_full_mark && !replaces_marks && number_in_cell(sheet_.rows[1][mark_column_]) > 0) {
    out_of_ = number_in_cell(sheet_.rows[1][mark_column_]);
  }
  std::int64_t entered = 0;
  std::vector<std::string> unmarked;
  std::vector<std::string> unread;
  std::vector<std::string> unknown;
  std::vector<std::string> kept;
  std::vector<std::string> doubtful;
  for (const Submission& each : submissions) {
    if (each.is_solution) continue;
    const Grade& grade = *each.grade;
    const std::string name = in_quotes(each.name);
    std::vector<std::string>* const row = each.student ? row_of(*each.student) : nullptr;
    if (row == nullptr) {
      (!each.student && !each.problem.empty() ? unread : unknown).push_back(name);
    } else if (!grade.has_mark()) {
      unmarked.push_back(name);
    } else if (!enter_mark(*row, grade)) {
      kept.push_back(fmt::format("{} keeps {} in place of {}", name,
                                 in_quotes((*row)[mark_column_]),
                                 scaled_points(grade.points(), grade, out_of_).text()));
    } else {
      ++entered;
      if (each.has_doubtful_mark()) doubtful.push_back(name);
      if (has_own_full_mark) {
        sheet_.rows[1][mark_column_] = format_points(out_of_.value_or(grade.worth()));
      }
    }
  }
  replace_file(absolute_path(path_), sheet_.text());
  std::string message =
      fmt::format("Entered {} in {}{}.", counted(entered, "mark"), in_quotes(path_),
                  out_of_ ? ", out of " + format_points(*out_of_) : "");
  if (!out_of_) message += " They are the challenge's own points. To scale them, give --out-of.";
  const auto name_them = [&](const std::string& lead, const std::vector<std::string>& names) {
    if (!names.empty()) message += fmt::format(" {}: {}.", lead, listed(names, "and"));
  };
  name_them("These could not be read, and their rows say why", unread);
  name_them("These are left for you to mark", unmarked);
  name_them("These may have solved another variant, so check their marks", doubtful);
  name_them("These match no student of " + capitalized(site_), unknown);
  name_them("What the file had already stays", kept);
  if (!kept.empty() && !replaces_marks) message += " To replace the numbers, add --replace-marks.";
  return message;
}

// Gradescope may show this before the deadline, so it has nothing from `why`.
std::string gradescope_results(const Submission& submission, std::optional<double> out_of) {
  const Grade& grade = *submission.grade;
  std::vector<Json> tests;
  for (const CheckResult& check : grade.judgement.checks) {
    Json::Fields fields = {
        {"name", check.check},
        {"status", check.outcome == CheckResult::Outcome::kPassed ? "passed" : "failed"},
        {"output",
         check.outcome == CheckResult::Outcome::kNotJudged ? "It was not judged." : check.text()}};
    if (grade.judgement.worth() > 0) {
      fields.emplace_back("score", scaled_points(check.points(), grade, out_of));
      fields.emplace_back("max_score", scaled_points(check.worth, grade, out_of));
    }
    tests.push_back(Json::object(fields));
  }
  return Json::object({{"score", scaled_points(grade.points(), grade, out_of)},
                       {"execution_time", submission.took / std::chrono::seconds(1)},
                       {"output", verdict_and_reason(grade)},
                       {"output_format", "text"},
                       {"tests", Json::array(tests)}})
             .text() +
         "\n";
}

}  // namespace brokerlab::lab
