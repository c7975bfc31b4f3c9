#include "lab/script/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/lab_settings.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kMistakesShownMax = 20;

// The rules that span lines.
class Structure {
 public:
  explicit Structure(bool needs_up) : needs_up_(needs_up) {}

  void add(const Step& step, int line) {
    const bool first = std::exchange(first_, false);
    const Command* const command = step.invocation.command;
    if (step.kind == Step::Kind::kLesson && !first) {
      throw BadUsage("`lesson` must be the script's first line. For a heading, use `section`.");
    }
    if (step.kind == Step::Kind::kSection &&
        !sections_.emplace(lower_case(step.text), line).second) {
      throw BadUsage(fmt::format("Line {} already begins a section of this name. Rename one.",
                                 sections_[lower_case(step.text)]));
    }
    if (step.kind == Step::Kind::kKafka && !any_command_) {
      throw BadUsage("`kafka` tells how the command before it is done on Kafka. Put it after one.");
    }
    if (step.waits_for_expect) open_question_ = line;
    if (command == nullptr || step.kind == Step::Kind::kAsk) return;
    any_command_ = true;
    if (step.runs("expect")) open_question_.reset();
    if (std::exchange(needs_up_, false) && command->words != "up" && command->words != "down") {
      throw BadUsage(
          "There is no cluster yet. Begin with `up`. In a terminal, you can give `ctl run` a --lab "
          "instead.");
    }
  }

  // A line that was not understood may have been just what a later one needs.
  void excuse() {
    needs_up_ = false;
    any_command_ = true;
    open_question_.reset();
  }

  [[nodiscard]] std::optional<int> open_question() const { return open_question_; }

 private:
  bool needs_up_;
  bool first_ = true;
  bool any_command_ = false;
  std::optional<int> open_question_;
  std::map<std::string, int> sections_;
};

bool sets_variable(const Step& step) {
  return step.kind == Step::Kind::kLet || step.kind == Step::Kind::kLetGet;
}

}  // namespace

std::string Script::folder() const {
  return name.starts_with("/dev/") ? "" : std::filesystem::path(name).parent_path();
}

std::optional<Script> read_script_file(const std::string& path) {
  try {
    const std::optional<std::string> source = read_file(path, kScriptBytesMax + 1);
    if (!source) return std::nullopt;
    if (source->size() <= kScriptBytesMax) return Script{printable(path), source_lines(*source)};
  } catch (const BadUsage& error) {
    throw BadUsage(fmt::format("{}: {}", printable(path), error.what()));
  } catch (const std::runtime_error& error) {
    throw BadUsage(error.what());
  }
  throw BadUsage(fmt::format("{} is too big to be a script: the limit is {} bytes.",
                             in_quotes(path), kScriptBytesMax));
}

ScriptChecker::ScriptChecker(Variables pinned, ClusterMode mode)
    : pinned_(std::move(pinned)), variables_{{kModeVariable, mode_name(mode)}} {}

Step ScriptChecker::check(const std::string& line) {
  const std::string unknown(1, kValueToCome);
  Step step;
  try {
    step = parse_step(line, variables_);
  } catch (const BadUsage&) {
    // One bad `let` should not cause an error in every line that uses its variable.
    if (first_word(line) == "let") {
      const std::string name = lower_case(trim(split(line, '=')[0].substr(3)));
      variables_[name] = unknown;
      let_names_.insert(name);
    }
    throw;
  }
  if (step.kind == Step::Kind::kSkipped) {
    // In a run where this line does run, the variables have other values than these.
    Variables any = variables_;
    for (auto& [name, value] : any) value = unknown;
    step = parse_guarded_step(line, any);
    if (sets_variable(step)) variables_.emplace(step.name, unknown);
  } else if (sets_variable(step)) {
    variables_[step.name] = step.choices.empty() ? unknown : step.choices[0];
  }
  if (sets_variable(step)) let_names_.insert(step.name);
  if (sets_variable(step) && pinned_.contains(step.name)) {
    variables_[step.name] = pinned_[step.name];
  }
  return step;
}

void check_script(const Script& script, bool needs_up, const Variables& pinned, ClusterMode mode) {
  if (script.lines.empty()) throw BadUsage(script.name + ": The script has no lines to run.");
  ScriptChecker checker(pinned, mode);
  Structure structure(needs_up);
  std::vector<std::string> mistakes;
  for (const SourceLine& line : script.lines) {
    try {
      at_line(script.name, line.number,
              [&] { structure.add(checker.check(line.text), line.number); });
    } catch (const BadUsage& error) {
      structure.excuse();
      mistakes.emplace_back(error.what());
      if (mistakes.size() == kMistakesShownMax) break;
    }
  }
  if (const std::optional<int> line = structure.open_question()) {
    mistakes.push_back(fmt::format(
        "{}:{}: A question is marked after the next `expect`, and none follows. Add one.",
        script.name, *line));
  }
  if (!mistakes.empty()) throw BadUsage(join(mistakes, "\n"));
}

void check_features(const Script& script, const Limits& limits, const Variables& pinned,
                    ClusterMode mode) {
  ScriptChecker checker(pinned, mode);
  for (const SourceLine& line : script.lines) {
    at_line(script.name, line.number, [&] {
      const Invocation invocation = parse_step(line.text, checker.variables()).invocation;
      if (invocation.command != nullptr)
        invocation.command->require_features(limits, invocation.arguments);
      checker.check(line.text);
    });
  }
}

std::set<std::string> let_names_of(const Script& script) {
  ScriptChecker checker;
  for (const SourceLine& line : script.lines) {
    try {
      (void)checker.check(line.text);
    } catch (const BadUsage&) {
      // `check_script` reports the mistake.
    }
  }
  return checker.let_names();
}

void at_line(const std::string& file, int line, const std::function<void()>& action) {
  const auto placed = [&](const std::exception& error) {
    return fmt::format("{}:{}: {}", file, line, error.what());
  };
  try {
    action();
  } catch (const Interrupted&) {
    throw;
  } catch (const BadUsage& error) {
    throw BadLine(placed(error), line);
  } catch (const Refused& error) {
    throw Refused(placed(error), error.error_names);
  } catch (const std::exception& error) {
    throw std::runtime_error(placed(error));
  }
}

bool is_challenge(const Script& script) {
  return !script.lines.empty() && first_word(script.lines[0].text) == "challenge";
}

std::optional<Heading> heading_of(const Script& script) {
  if (script.lines.empty()) return std::nullopt;
  const std::string& line = script.lines[0].text;
  if (first_word(line) != "lesson" && !is_challenge(script)) return std::nullopt;
  return parse_heading(line);
}

std::vector<Section> sections_of(const Script& script) {
  std::vector<Section> sections;
  for (const auto& [number, text] : script.lines) {
    if (first_word(text) == "section") sections.push_back({parse_step(text, {}).text, number});
  }
  return sections;
}

Section find_section(const Script& script, const std::string& wanted) {
  const std::vector<Section> sections = sections_of(script);
  if (sections.empty()) {
    throw BadUsage(script.name + " has no sections. A line `section NAME` begins one.");
  }
  const auto plain = [](const std::string& name) {
    std::string lowered = lower_case(name);
    std::ranges::replace(lowered, '-', ' ');
    return lowered;
  };
  std::vector<Section> near;
  std::vector<std::string> names;
  std::string listing;
  for (const Section& section : sections) {
    if (plain(section.name) == plain(wanted)) return section;
    if (plain(section.name).find(plain(wanted)) != std::string::npos) near.push_back(section);
    names.push_back(section.name);
    listing += fmt::format("\n  {}. {}", names.size(), section.name);
  }
  const auto number = parse_integer(wanted);
  if (number && *number >= 1 && *number <= std::ssize(sections)) return sections[*number - 1];
  if (!number && near.size() == 1) return near[0];
  throw BadUsage(fmt::format("{} names {} of {}.{} Give a name or a number:{}", in_quotes(wanted),
                             near.size() > 1 ? "more than one section" : "no section", script.name,
                             did_you_mean(wanted, names), listing));
}

}  // namespace brokerlab::lab
