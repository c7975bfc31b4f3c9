#include "lab/script/step.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kMistakesShownMax = 20;

// As one could type it at a shell.
std::string shown_command(std::vector<std::string> words) {
  for (std::string& word : words) {
    word = printable(word);
    if (!word.empty() && word.find_first_of(" \"'#$&()*;<>?[\\`|") == std::string::npos) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    word = quoted + "'";
  }
  return join(words, " ");
}

Step command_step(Step::Kind kind, std::vector<std::string> words, std::string name) {
  if (!words.empty() && lower_case(words[0]) == "ctl") words.erase(words.begin());
  if (words.empty()) throw BadUsage("A command is missing.");
  Invocation invocation = parse_command(words, {"say", "let", "wait", "fails"});
  if (invocation.help) throw BadUsage("A script cannot ask for help.");
  if (invocation.lab) throw BadUsage("A script has one lab. Give --lab to `ctl run`.");
  const Command& command = *invocation.command;
  if (command.use == Command::Use::kInternal || command.words == "run") {
    throw BadUsage(fmt::format("`{}` cannot be used in a script.", command.words));
  }
  const std::size_t command_words = split(command.words, ' ').size();
  for (std::size_t i = 0; i < command_words; ++i) words[i] = lower_case(words[i]);
  return {.kind = kind,
          .text = shown_command(std::move(words)),
          .name = std::move(name),
          .invocation = std::move(invocation)};
}

Step let_step(std::string_view text, const Variables& variables) {
  const std::size_t equals = text.find('=');
  const std::string name = lower_case(trim(text.substr(0, equals)));
  std::string_view value = equals == std::string_view::npos ? "" : trim(text.substr(equals + 1));
  std::vector<std::string> words = read_words(value, variables);
  if (!is_variable_name(name) || words.empty()) {
    throw BadUsage(
        "Write `let NAME = VALUE`, `let NAME = get FACT` or `let NAME = pick A B`, with a NAME of "
        "letters, digits and _.");
  }
  const std::string keyword = lower_case(value.substr(0, value.find_first_of(" \t")));
  if (keyword == "get") return command_step(Step::Kind::kLetGet, words, name);
  if (keyword != "pick") {
    return {.kind = Step::Kind::kLet, .name = name, .choices = {join(words, " ")}};
  }
  if (words.size() < 2) throw BadUsage("`pick` needs values to pick from, as in: pick 2 3");
  return {.kind = Step::Kind::kLet, .name = name, .choices = {words.begin() + 1, words.end()}};
}

Step wait_step(const std::vector<std::string>& words) {
  if (words.empty() || words.size() > 2) throw BadUsage("Write `wait` and a duration: wait 2s");
  const std::string duration = join(words, " ");
  if (duration.find(kValueToCome) == std::string::npos) duration_type().check(duration);
  return {.kind = Step::Kind::kWait, .text = duration};
}

Step fails_step(std::vector<std::string> words) {
  std::string error_name;
  if (words.size() > 1 && !starts_a_command(words[0]) && words[0] != lower_case(words[0])) {
    error_name = words[0];
    words.erase(words.begin());
  }
  return command_step(Step::Kind::kFails, std::move(words), error_name);
}

// Gives a variable the value, or the stand-in, with which later lines are checked.
void assume_value(const Step& step, Variables& variables) {
  if (step.kind != Step::Kind::kLet && step.kind != Step::Kind::kLetGet) return;
  variables[step.name] = step.choices.empty() ? std::string(1, kValueToCome) : step.choices[0];
}

}  // namespace

Step parse_step(const std::string& line, const Variables& variables) {
  const std::string first = lower_case(line.substr(0, line.find_first_of(" \t")));
  const std::string_view rest = trim(std::string_view(line).substr(first.size()));
  if (first == "say") return {.kind = Step::Kind::kSay, .text = read_prose(rest, variables)};
  if (first == "let") return let_step(rest, variables);
  if (first == "wait") return wait_step(read_words(rest, variables));
  if (first == "fails") return fails_step(read_words(rest, variables));
  return command_step(Step::Kind::kCommand, read_words(line, variables), "");
}

void check_script(const Script& script, bool needs_up) {
  if (script.lines.empty()) throw BadUsage(script.name + ": The script has no lines to run.");
  Variables variables;
  std::vector<std::string> mistakes;
  for (const auto& [number, text] : script.lines) {
    try {
      const Step step = parse_step(text, variables);
      assume_value(step, variables);
      const Command* const command = step.invocation.command;
      if (command != nullptr && std::exchange(needs_up, false) && command->words != "up" &&
          command->words != "down" && mistakes.empty()) {
        throw BadUsage("There is no cluster yet. Begin with `up`, or give `ctl run` a --lab.");
      }
    } catch (const BadUsage& error) {
      mistakes.push_back(fmt::format("{}:{}: {}", script.name, number, error.what()));
      if (mistakes.size() == kMistakesShownMax) break;
      // One bad `let` should not make a mistake of every line that uses its variable.
      if (const std::string lowered = lower_case(text); lowered.starts_with("let")) {
        variables[std::string(trim(split(lowered, '=')[0].substr(3)))] = kValueToCome;
      }
    }
  }
  if (!mistakes.empty()) throw BadUsage(join(mistakes, "\n"));
}

}  // namespace brokerlab::lab
