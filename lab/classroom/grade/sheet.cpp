#include "lab/classroom/grade/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/grade/csv_file.h"
#include "lab/cluster/files.h"
#include "lab/command/csv.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A longer name would leave no room for the reasons, so those get lines of their own.
constexpr std::size_t kNameColumnMax = 30;
constexpr std::size_t kVerdictColumn = 9;
constexpr std::string_view kGradeHeadings =
    "answer,verdict,reason,runs,seconds,points,max_points,student,seed,mode";

Style style_of(Grade::Verdict verdict) {
  if (verdict == Grade::Verdict::kPassed) return Style::kGood;
  return verdict == Grade::Verdict::kLabFault ? Style::kWarning : Style::kBad;
}

std::string reason_and_warning(const Submission& each) {
  return std::string(trim(each.grade->reason + " " + each.warning));
}

// What the table says beside the verdict.
std::string points_and_reason(const Submission& each) {
  const Grade& grade = *each.grade;
  if (!grade.has_mark() || grade.judgement.worth() == 0) return reason_and_warning(each);
  return std::string(trim(fmt::format("Points: {} of {}. {}", format_points(grade.points()),
                                      format_points(grade.worth()), reason_and_warning(each))));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json points_or_null(const Grade& grade, double points) {
  return grade.has_mark() ? Json::verbatim(format_points(points)) : Json();
}

std::string grades_table(const Console& console, const std::vector<Submission>& submissions) {
  const auto faint = [&](const char* text) { return console.styled(Style::kFaint, text); };
  std::size_t name_width = std::string_view("ANSWER").size();
  for (const Submission& each : submissions) {
    name_width = std::max(name_width, shown_width(printable(each.name)));
  }
  const bool narrow = name_width <= kNameColumnMax;
  const auto row = [&](const std::string& name, const std::string& verdict,
                       const std::string& why) {
    std::string head = name + std::string(name_width + 2 - shown_width(name), ' ') + verdict;
    if (why.empty()) return head;
    const std::size_t indent = narrow ? name_width + kVerdictColumn + 4 : 4;
    const std::string lead =
        narrow ? head + std::string(indent - shown_width(head), ' ') : head + "\n    ";
    return lead + wrap(std::string(indent, '.') + why, indent).substr(indent);
  };
  std::vector<std::string> rows = {
      row(faint("ANSWER"), faint("VERDICT"), narrow ? faint("REASON") : "")};
  for (const Submission& each : submissions) {
    const Grade::Verdict verdict = each.grade->verdict;
    rows.push_back(row(printable(each.name),
                       console.styled(style_of(verdict), verdict_name(verdict)),
                       points_and_reason(each)));
  }
  return join(rows, "\n");
}

bool has_passed(const Submission& each) { return each.grade->verdict == Grade::Verdict::kPassed; }

std::string grades_as_csv(const std::vector<Submission>& submissions) {
  std::string csv = std::string(kGradeHeadings) + "\r\n";
  for (const Submission& each : submissions) {
    const Grade& grade = *each.grade;
    const auto cell = [&](double points) { return grade.has_mark() ? format_points(points) : ""; };
    csv += fmt::format("{},{},{},{},{:.1f},{},{},{},{},{}\r\n", csv_text(each.name),
                       verdict_name(grade.verdict), csv_text(reason_and_warning(each)), each.runs,
                       in_seconds(each.took), cell(grade.points()), cell(grade.worth()),
                       csv_text(each.variant.student), each.variant.seed, mode_name(each.mode));
  }
  return csv;
}

// For each row, its name with its verdict and its points.
std::set<std::string> marks_in(const std::string& csv, const std::string& path) {
  std::set<std::string> marks;
  try {
    const CsvFile file = parse_csv_file(csv, path).value_or(CsvFile{{{}}});
    const std::optional<std::size_t> points = file.column("points");
    for (std::size_t i = 1; i < file.rows.size(); ++i) {
      const std::vector<std::string>& row = file.rows[i];
      marks.insert(fmt::format("{}\n{}\n{}", row[0], row[1], points ? row[*points] : ""));
    }
  } catch (const BadUsage&) {
    marks = {csv};  // We cannot tell what it holds.
  }
  return marks;
}

}  // namespace

Output show_grades(const Console& console, const Job& job,
                   const std::vector<Submission>& submissions) {
  std::vector<Json> answers;
  answers.reserve(submissions.size());
  for (const Submission& each : submissions) {
    const Grade& grade = *each.grade;
    const SiteStudent student = each.student.value_or(SiteStudent());
    answers.push_back(Json::object({{"answer", each.name},
                                    {"passed", has_passed(each)},
                                    {"verdict", verdict_name(grade.verdict)},
                                    {"reason", grade.reason},
                                    {"points", points_or_null(grade, grade.points())},
                                    {"max_points", points_or_null(grade, grade.worth())},
                                    {"checks", grade.judgement.json()},
                                    {"hangs_on_timing", grade.hangs_on_timing},
                                    {"warning", text_or_null(each.warning)},
                                    {"site", text_or_null(student.site)},
                                    {"site_id", text_or_null(student.id)},
                                    {"file", text_or_null(each.file)},
                                    {"passed_over", each.passed_over},
                                    {"student", text_or_null(each.variant.student)},
                                    {"seed", each.variant.seed},
                                    {"mode", mode_name(each.mode)},
                                    {"runs", each.runs},
                                    {"time_ms", each.took / Milliseconds(1)}}));
  }
  return {grades_table(console, submissions),
          Json::object({{"exercise", job.exercise_name},
                        {"seed", job.seed},
                        {"passed", std::ranges::count_if(submissions, has_passed)},
                        {"answers", Json::array(answers)}})};
}

bool is_grades_csv(std::string_view first_bytes) {
  const std::string_view headings = first_bytes.substr(0, first_bytes.find_first_of("\r\n"));
  return headings.starts_with("answer,verdict,reason") && kGradeHeadings.starts_with(headings);
}

void write_grades_csv(Console& console, const std::string& path,
                      const std::vector<Submission>& submissions) {
  const std::string before = read_file(path).value_or("");
  const std::string csv = grades_as_csv(submissions);
  // The teacher may have written a mark into it, or may have graded other answers into it.
  if (!before.empty() && !std::ranges::includes(marks_in(csv, path), marks_in(before, path))) {
    std::string copy = path + ".old";
    for (int number = 2; path_exists(copy); ++number) copy = fmt::format("{}.old{}", path, number);
    replace_file(absolute_path(copy), before);
    console.note(wrap(
        fmt::format("{} had other marks. It is kept as {}.", in_quotes(path), in_quotes(copy))));
  }
  replace_file(absolute_path(path), csv);
}

std::string count_grades(const std::vector<Submission>& submissions) {
  std::map<Grade::Verdict, int> counts = {{Grade::Verdict::kPassed, 0}};
  for (const Submission& each : submissions) ++counts[each.grade->verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, verdict_name(verdict)));
  }
  const auto doubtful = std::ranges::count_if(submissions, &Submission::has_doubtful_mark);
  const std::string doubts =
      doubtful == 0 ? ""
                    : fmt::format("\n{} may have lost points by solving another variant.",
                                  counted(doubtful, "answer"));
  return fmt::format("{}: {}.{}{}", counted(std::ssize(submissions), "answer"), join(parts, ", "),
                     counts.contains(Grade::Verdict::kLabFault)
                         ? " A lab-fault says nothing about the answer."
                         : "",
                     doubts);
}

}  // namespace brokerlab::lab
