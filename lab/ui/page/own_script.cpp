#include "lab/ui/page/own_script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/course/answer_limits.h"
#include "lab/course/challenge.h"
#include "lab/course/course.h"
#include "lab/ui/page/page_command.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kScriptNameBytesMax = 80;

std::string plain_file_name(const std::string& name) {
  std::string plain = name.substr(name.rfind('/') + 1, kScriptNameBytesMax);
  for (char& letter : plain) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.' && letter != '_')
      letter = '-';
  }
  if (plain.empty()) plain = "script";
  return plain.ends_with(".lab") ? plain : plain + ".lab";
}

// A line that has no FILE:LINE in front goes on with the mistake above it.
std::vector<Mistake> split_mistakes(const std::string& file, const std::string& text) {
  std::vector<Mistake> mistakes;
  if (text.empty()) return mistakes;
  for (const std::string_view line : split(text, '\n')) {
    std::string_view rest = line.substr(std::min(file.size() + 1, line.size()));
    const std::size_t colon = rest.find(':');
    const auto number = parse_integer(rest.substr(0, colon));
    if (line.starts_with(file + ":") && number && colon != std::string_view::npos) {
      mistakes.push_back({static_cast<int>(*number), std::string(trim(rest.substr(colon + 1)))});
    } else if (mistakes.empty()) {
      mistakes.push_back({0, std::string(trim(line.starts_with(file + ":") ? rest : line))});
    } else {
      mistakes.back().text += "\n" + std::string(line);
    }
  }
  return mistakes;
}

// This only tells the author early. Each command is checked again when it runs.
std::vector<Mistake> lines_that_reach_out(const Script& script) {
  std::vector<Mistake> mistakes;
  ScriptChecker checker;
  for (const SourceLine& line : script.lines) {
    Step step;
    try {
      step = checker.check(line.text);
    } catch (const BadUsage&) {
      continue;  // It has another mistake, or is a line that only a challenge has.
    }
    try {
      if (step.runs_a_command()) check_reach(step.invocation);
    } catch (const BadUsage& error) {
      mistakes.push_back({line.number, error.what()});
    }
  }
  return mistakes;
}

}  // namespace

Plan plan_of_script(const std::string& name, const std::string& source) {
  if (source.size() > kAnswerBytesMax)
    throw BadUsage(fmt::format("A script on the page may have at most {} bytes.", kAnswerBytesMax));
  const std::string file = plain_file_name(name);
  return {.kind = Plan::Kind::kOwnScript,
          .name = file,
          .source = source,
          .script = {file, source_lines(source)},
          .is_trusted = false};
}

bool is_mystery(const Script& script) {
  return is_challenge(script) &&
         std::ranges::count(parse_challenge(script).lines, ChallengeLine::Kind::kAnswer,
                            &ChallengeLine::kind) > 0;
}

std::vector<Mistake> mistakes_in(const Plan& plan) {
  CourseItem item{.script = plan.script};
  try {
    item.heading = heading_of(plan.script).value_or(Heading());
  } catch (const BadUsage& error) {
    return {{plan.script.lines[0].number, error.what()}};
  }
  std::vector<Mistake> mistakes = split_mistakes(plan.script.name, item.mistakes());
  if (plan.is_trusted) return mistakes;
  for (Mistake& mistake : lines_that_reach_out(plan.script)) mistakes.push_back(std::move(mistake));
  std::ranges::stable_sort(mistakes, {}, &Mistake::line);
  return mistakes;
}

void require_no_mistake(const Plan& plan) {
  std::vector<std::string> lines;
  for (const auto& [line, text] : mistakes_in(plan)) {
    lines.push_back(
        fmt::format("{}:{} {}", plan.script.name, line == 0 ? "" : fmt::format("{}:", line), text));
  }
  if (!lines.empty()) throw BadUsage(join(lines, "\n"));
}

}  // namespace brokerlab::lab
