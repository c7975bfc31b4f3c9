#include "lab/classroom/grade/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "lab/command/csv.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A longer name would leave no room for the reasons, so those get lines of their own.
constexpr std::size_t kNameColumnMax = 30;
constexpr std::size_t kVerdictColumn = 9;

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

std::string grades_as_csv(const std::vector<Submission>& submissions) {
  std::string csv = "answer,verdict,reason,runs,seconds,points,max_points,student\r\n";
  for (const Submission& each : submissions) {
    const Grade& grade = *each.grade;
    const auto cell = [&](double points) { return grade.has_mark() ? format_points(points) : ""; };
    csv += fmt::format("{},{},{},{},{:.1f},{},{},{}\r\n", csv_text(each.name),
                       verdict_name(grade.verdict), csv_text(reason_and_warning(each)), each.runs,
                       in_seconds(each.took), cell(grade.points()), cell(grade.worth()),
                       csv_text(each.variant.student));
  }
  return csv;
}

std::string count_grades(const std::vector<Submission>& submissions) {
  std::map<Grade::Verdict, int> counts = {{Grade::Verdict::kPassed, 0}};
  for (const Submission& each : submissions) ++counts[each.grade->verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, verdict_name(verdict)));
  }
  return fmt::format("{}: {}.{}", counted(std::ssize(submissions), "answer"), join(parts, ", "),
                     counts.contains(Grade::Verdict::kLabFault)
                         ? " A lab-fault says nothing about the answer."
                         : "");
}

}  // namespace brokerlab::lab
