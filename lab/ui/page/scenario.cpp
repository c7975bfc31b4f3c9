#include "lab/ui/page/scenario.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/version.h"
#include "lab/cluster/lab_settings.h"
#include "lab/cluster/timing.h"
#include "lab/course/answer_limits.h"
#include "lab/course/variant.h"
#include "lab/ui/page/page_command.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kLinkHeader = "brokerlab-run ";
constexpr const char* kLinkFormat = "1";
constexpr const char* kPlanWords[] = {"free", "course", "script"};  // In the order of Plan::Kind.
constexpr const char* kMoveWords[] = {"run", "during", "reply"};    // In the order of Move::Kind.

void check_link_size(std::string_view text, const Scenario& scenario) {
  if (text.size() > kAnswerBytesMax || scenario.moves.size() > kAnswerLinesMax ||
      scenario.end > kLinkSpanMax) {
    throw BadUsage(fmt::format("A link holds at most {} bytes, {} commands and one hour.",
                               kAnswerBytesMax, kAnswerLinesMax));
  }
}

// The first word, and all that follows its blank.
std::pair<std::string_view, std::string> word_and_rest(std::string_view line) {
  const std::size_t blank = std::min(line.find(' '), line.size());
  return {line.substr(0, blank), std::string(line.substr(std::min(blank + 1, line.size())))};
}

std::int64_t number_in_link(std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < 0) throw BadUsage(in_quotes(text) + " should be a number.");
  return *number;
}

Move read_move(Move::Kind kind, const std::string& rest, Duration earliest) {
  const auto [moment, text] = word_and_rest(rest);
  Move move{Duration(number_in_link(moment)), kind, text};
  if (move.moment < earliest) throw BadUsage("Its time is before that of the line above it.");
  if (kind == Move::Kind::kReply) {
    if (text.size() > kReplyBytesMax) throw BadUsage("The reply is too long.");
    return move;
  }
  const PageCommand command = parse_page_command(text);
  // In particular, a link cannot answer a mystery or show a solution for whoever opens it.
  if (command.invocation.help || (command.is("course") && !command.is("course check")) ||
      (kind == Move::Kind::kCommandInWait && !may_run_in_wait(*command.invocation.command))) {
    throw BadUsage(fmt::format("A link cannot run {} there.", in_quotes(text)));
  }
  return move;
}

void read_link_line(std::string_view line, Scenario& scenario) {
  const auto [word, rest] = word_and_rest(line);
  Plan& plan = scenario.plan;
  if (const auto* kind = std::ranges::find(kMoveWords, word); kind != std::end(kMoveWords)) {
    scenario.moves.push_back(read_move(Move::Kind(kind - kMoveWords), rest, scenario.end));
    scenario.end = scenario.moves.back().moment;
  } else if (kind = std::ranges::find(kPlanWords, word); kind != std::end(kPlanWords)) {
    plan.kind = Plan::Kind(kind - kPlanWords);
    plan.name = rest;
  } else if (word == "line") {
    plan.source += rest + "\n";
  } else if (word == "seed") {
    plan.seed = static_cast<std::uint64_t>(number_in_link(rest));
  } else if (word == "student") {
    student_option("").type.check(rest);
    const Variant variant = variant_of_student(rest);
    plan.student = variant.student;
    plan.seed = variant.seed;
  } else if (word == "mode" && parse_mode(rest)) {
    plan.mode = parse_mode(rest);
  } else if (word == "timing" && std::ranges::count(timing_names(), rest) > 0) {
    plan.timing = rest;
  } else if (word == "from") {
    plan.first_line = static_cast<int>(std::min<std::int64_t>(number_in_link(rest), INT32_MAX));
  } else if (word == "release") {
    scenario.release = rest;
  } else if (word == "end") {
    scenario.end = std::max(scenario.end, Duration(number_in_link(rest)));
  } else {
    throw BadUsage(in_quotes(line) + " has no meaning.");
  }
}

}  // namespace

bool may_run_in_wait(const Command& command) {
  return command.traits.in_answers || command.words == "speed";
}

std::string format_link(const Scenario& scenario) {
  const Plan& plan = scenario.plan;
  std::string text = fmt::format("{}{}\nrelease {}\n{} {}\n", kLinkHeader, kLinkFormat, kVersion,
                                 kPlanWords[raw(plan.kind)], plan.name);
  text += plan.student.empty() ? fmt::format("seed {}\n", plan.seed)
                               : fmt::format("student {}\n", plan.student);
  if (plan.mode) text += fmt::format("mode {}\n", mode_name(*plan.mode));
  if (plan.timing) text += fmt::format("timing {}\n", *plan.timing);
  if (plan.first_line > 0) text += fmt::format("from {}\n", plan.first_line);
  if (plan.kind == Plan::Kind::kOwnScript) {
    std::string source = plain_source(plan.source);
    if (source.ends_with('\n')) source.pop_back();
    for (const std::string_view line : split(source, '\n')) text += fmt::format("line {}\n", line);
  }
  for (const Move& move : scenario.moves)
    text += fmt::format("{} {} {}\n", kMoveWords[raw(move.kind)], move.moment.count(), move.text);
  text += fmt::format("end {}\n", scenario.end.count());
  check_link_size(text, scenario);
  return text;
}

Scenario parse_link(std::string_view text) {
  Scenario scenario;
  check_link_size(text, scenario);
  if (!text.starts_with(kLinkHeader)) throw BadUsage("This is not a link of Brokerlab.");
  std::vector<std::string_view> lines = split(text, '\n');
  if (lines[0].substr(kLinkHeader.size()) != kLinkFormat)
    throw BadUsage("A newer release of Brokerlab made this link. Open it with that release.");
  if (lines.size() < 3 || !lines.back().empty() || !lines[lines.size() - 2].starts_with("end "))
    throw BadUsage("The end of this link is missing. Copy the whole link.");
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    try {
      read_link_line(lines[i], scenario);
    } catch (const BadUsage& error) {
      throw BadUsage(fmt::format("Line {} of this link is refused. {}", i + 1, error.what()));
    }
    check_link_size(text, scenario);
  }
  return scenario;
}

}  // namespace brokerlab::lab
