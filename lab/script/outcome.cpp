#include "lab/script/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

Row damage_column(const Console& console, const ScriptOutcome& outcome) {
  const Check* const failure = outcome.failure();
  const Damage damage = outcome.damage.value_or(Damage());
  const auto harm = [&](std::optional<std::int64_t> count, Style style) {
    return count == 0 ? "0" : console.styled(style, count ? std::to_string(*count) : "unknown");
  };
  Row column = {console.styled(Style::kStrong, outcome.variant),
                std::to_string(damage.sent),
                std::to_string(damage.acked),
                harm(damage.failed, Style::kWarning),
                harm(damage.lost, Style::kBad),
                harm(damage.duplicated, Style::kBad),
                harm(damage.unavailable, Style::kWarning),
                damage.downtime == Duration::zero() ? "none" : format_duration(damage.downtime),
                failure
                    ? console.styled(Style::kBad, fmt::format("FAILED at line {}", failure->line))
                    : "passed"};
  if (!outcome.damage) std::fill(column.begin() + 1, column.end() - 1, "-");
  return column;
}

// A question is wrapped to this width, so that two answers and a mark fit beside it.
constexpr std::size_t kQuestionColumnWidth = 42;

// It is "" if no run asked a question.
std::string answers_side_by_side(const Console& console,
                                 const std::vector<ScriptOutcome>& outcomes) {
  constexpr const char* kNotAsked = "-";
  std::map<std::pair<int, std::string>, Row> answers;  // By the question's line and text.
  Row heading = {""};
  for (std::size_t run = 0; run < outcomes.size(); ++run) {
    heading.push_back(console.styled(Style::kStrong, outcomes[run].variant));
    for (const auto& [line, question, answer, right] : outcomes[run].answers) {
      Row& cells = answers[{line, question}];
      cells.resize(outcomes.size(), kNotAsked);
      cells[run] = printable(answer);
    }
  }
  if (answers.empty()) return "";
  std::vector<Row> rows = {heading};
  for (const auto& [question, cells] : answers) {
    const std::string text = wrap("Q: " + printable(question.second), 3, kQuestionColumnWidth);
    for (const std::string_view line : split(text, '\n')) rows.push_back({std::string(line)});
    rows.back().insert(rows.back().end(), cells.begin(), cells.end());
    std::set<std::string> different(cells.begin(), cells.end());
    different.erase(kNotAsked);
    if (different.size() > 1) rows.back().push_back(console.styled(Style::kWarning, "DIFFERS"));
  }
  return format_table(rows) + "\n\n";
}

}  // namespace

const Check* ScriptOutcome::failure() const {
  const auto found = std::ranges::find_if(checks, [](const Check& check) {
    return check.result == Check::Result::kFailed || check.result == Check::Result::kError;
  });
  return found == checks.end() ? nullptr : &*found;
}

std::string side_by_side(const Console& console, const std::vector<ScriptOutcome>& outcomes) {
  std::vector<Row> rows = {{""},           {"Sent"},        {"Acknowledged"}, {"Failed"}, {"Lost"},
                           {"Duplicated"}, {"Unavailable"}, {"Downtime"},     {"Script"}};
  for (const ScriptOutcome& outcome : outcomes) {
    const Row column = damage_column(console, outcome);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  return answers_side_by_side(console, outcomes) + format_table(rows);
}

Json outcome_json(const ScriptOutcome& outcome) {
  const Check* const failure = outcome.failure();
  Json::Fields fields = {{"with", outcome.variant}, {"passed", failure == nullptr}};
  if (failure != nullptr)
    fields.insert(fields.end(), {{"failed_line", failure->line}, {"error", failure->message}});
  if (const auto& damage = outcome.damage) {
    fields.insert(fields.end(), {{"sent", damage->sent},
                                 {"acked", damage->acked},
                                 {"failed", damage->failed},
                                 {"lost", damage->lost},
                                 {"duplicated", damage->duplicated},
                                 {"unavailable", damage->unavailable},
                                 {"downtime_ms", damage->downtime / Milliseconds(1)}});
  }
  std::vector<Json> answers;
  answers.reserve(outcome.answers.size());
  for (const auto& [line, question, answer, right] : outcome.answers)
    answers.push_back(Json::object({{"line", line}, {"ask", question}, {"value", answer}}));
  fields.emplace_back("answers", answers);
  return Json::object(fields);
}

}  // namespace brokerlab::lab
