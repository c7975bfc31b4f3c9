#include "lab/classroom/grade/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A longer name would leave no room for the reasons, so those get lines of their own.
constexpr std::size_t kNameColumnMax = 30;
constexpr std::size_t kVerdictColumn = 9;

// A spreadsheet takes a cell that begins with one of = + - @ for a formula, even between quotes.
std::string csv_text(std::string_view text) {
  const std::string plain = printable(text);
  const bool is_formula = trim(plain).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char letter : plain) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

Style style_of(Grade::Verdict verdict) {
  if (verdict == Grade::Verdict::kPassed) return Style::kGood;
  return verdict == Grade::Verdict::kLabFault ? Style::kWarning : Style::kBad;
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
    const auto& [verdict, reason] = *each.grade;
    rows.push_back(row(printable(each.name),
                       console.styled(style_of(verdict), verdict_name(verdict)), reason));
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
    answers.push_back(Json::object({{"answer", each.name},
                                    {"passed", has_passed(each)},
                                    {"verdict", verdict_name(each.grade->verdict)},
                                    {"reason", each.grade->reason},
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
  std::string csv = "answer,verdict,reason,runs,seconds\r\n";
  for (const Submission& each : submissions) {
    csv += fmt::format("{},{},{},{},{:.1f}\r\n", csv_text(each.name),
                       verdict_name(each.grade->verdict), csv_text(each.grade->reason), each.runs,
                       in_seconds(each.took));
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
