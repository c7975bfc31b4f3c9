#include "lab/script/outcome.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

// XML has no way to write most control characters, nor U+FFFE and U+FFFF.
std::string xml_text(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    std::string& escaped = lines.emplace_back();
    for (const char letter : printable(line)) {
      const bool marks_up = std::string_view("<>&\"").find(letter) != std::string_view::npos;
      escaped += marks_up ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
      if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf"))
        escaped.back() = '\xbd';
    }
  }
  return join(lines, "&#10;");
}

std::string junit_case(const Outcome& outcome, const std::string& suite, const Check& check) {
  const std::string name =
      check.line == 0 ? check.text : fmt::format("line {}: {}", check.line, check.text);
  const std::string opening = fmt::format(
      R"(    <testcase classname="{}" name="{}" file="{}" line="{}" time="{:.3f}")", suite,
      xml_text(name), xml_text(outcome.script), check.line, in_seconds(check.took));
  if (check.result == Check::Result::kPassed) return opening + "/>\n";
  if (check.result == Check::Result::kUnreached) return opening + "><skipped/></testcase>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", opening,
                     check.result == Check::Result::kFailed ? "failure" : "error",
                     xml_text(check.message.substr(0, check.message.find('\n'))),
                     xml_text(check.message));
}

Row damage_column(const Console& console, const Outcome& outcome) {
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

}  // namespace

const Check* Outcome::failure() const {
  const auto found = std::ranges::find_if(checks, [](const Check& check) {
    return check.result == Check::Result::kFailed || check.result == Check::Result::kError;
  });
  return found == checks.end() ? nullptr : &*found;
}

std::string junit_xml(const std::vector<Outcome>& outcomes) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Outcome& outcome : outcomes) {
    const std::string suite =
        xml_text(outcome.script + (outcome.variant.empty() ? "" : " with " + outcome.variant));
    std::vector<Check> checks = outcome.checks;
    // Some readers take a report with no test for a broken one.
    if (checks.empty())
      checks.push_back({.text = "the script runs", .result = Check::Result::kPassed});
    const auto count = [&](Check::Result result) {
      return std::ranges::count(checks, result, &Check::result);
    };
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        suite, checks.size(), count(Check::Result::kFailed), count(Check::Result::kError),
        count(Check::Result::kUnreached));
    for (const Check& check : checks) xml += junit_case(outcome, suite, check);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string side_by_side(const Console& console, const std::vector<Outcome>& outcomes) {
  std::vector<Row> rows = {{""},           {"Sent"},        {"Acknowledged"}, {"Failed"}, {"Lost"},
                           {"Duplicated"}, {"Unavailable"}, {"Downtime"},     {"Script"}};
  for (const Outcome& outcome : outcomes) {
    const Row column = damage_column(console, outcome);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  return format_table(rows);
}

Json outcome_json(const Outcome& outcome) {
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
  return Json::object(fields);
}

}  // namespace brokerlab::lab
