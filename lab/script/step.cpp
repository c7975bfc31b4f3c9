#include "lab/script/step.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/options/options.h"
#include "lab/cluster/lab_settings.h"
#include "lab/command/advice/typed_command.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/script/command_words.h"
#include "lab/script/prediction.h"

namespace brokerlab::lab {
namespace {

constexpr int kLessonOrderMax = 9999;

Step command_step(Step::Kind kind, std::vector<std::string> words, std::string name) {
  if (!words.empty() && lower_case(words[0]) == "ctl") words.erase(words.begin());
  if (words.empty()) throw BadUsage("A command is missing.");
  Invocation invocation = parse_typed_command(words, {script_words(), true});
  if (invocation.help) throw BadUsage("A script cannot ask for help.");
  if (invocation.lab) throw BadUsage("A script has one lab. Give --lab to `ctl run`.");
  const Command& command = *invocation.command;
  if (command.use == Command::Use::kInternal || command.traits.takes_over) {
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
  const std::string keyword = first_word(value);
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

// `words` are the question and its options.
Step multiple_choice_step(const std::vector<std::string>& words) {
  constexpr const char* kUsage = R"(Write `ask "QUESTION" --right "TEXT" --wrong "TEXT" ...`.)";
  Step step{.kind = Step::Kind::kAsk, .text = words[0]};
  int rights = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string option = lower_case(words[i]);
    if (option == "--after-expect") {
      step.waits_for_expect = true;
      continue;
    }
    if (option != "--right" && option != "--wrong" && option != "--because") {
      throw BadUsage(fmt::format(
          "{} is not --right, --wrong, --because or --after-expect. Put each text in quotes. {}",
          in_quotes(words[i]), kUsage));
    }
    const std::string text(++i < words.size() ? trim(words[i]) : "");
    const std::set<std::string> options = {"--right", "--wrong", "--because", "--after-expect"};
    if (text.empty() || options.contains(text))
      throw BadUsage(fmt::format("{} must be followed by some text. {}", option, kUsage));
    if (option == "--because") {
      step.because = text;
      continue;
    }
    if (std::ranges::count(step.choices, text) > 0 && text.find(kValueToCome) == std::string::npos)
      throw BadUsage(fmt::format("Two choices are both {}. Change one.", in_quotes(text)));
    if (option == "--right" && ++rights == 1) step.right_choice = step.choices.size();
    step.choices.push_back(text);
  }
  if (rights != 1 || step.choices.size() < 2 || step.choices.size() > kChoicesMax) {
    throw BadUsage(fmt::format("A multiple choice needs one --right, and from 1 to {} --wrong. {}",
                               kChoicesMax - 1, kUsage));
  }
  return step;
}

Step ask_step(std::string_view text, const Variables& variables) {
  std::vector<std::string> words = read_words(text, variables);
  const bool quoted = !text.empty() && std::isalnum(static_cast<unsigned char>(text[0])) == 0;
  const auto is_option = [](const std::string& word) { return word.starts_with("--"); };
  if (quoted && words.size() > 1 && std::any_of(words.begin() + 1, words.end(), is_option))
    return multiple_choice_step(words);
  if (!quoted || words.empty() || words.size() == 3 || words.size() > 4) {
    throw BadUsage(
        "Write `ask \"QUESTION\" FACT`, or for a yes or no `ask \"QUESTION\" FACT OP VALUE`.");
  }
  Step step{.kind = Step::Kind::kAsk, .text = words[0]};
  if (words.size() == 1) return step;
  step.waits_for_expect = true;
  words[0] = words.size() == 2 ? "get" : "expect";
  step.invocation = command_step(Step::Kind::kAsk, std::move(words), "").invocation;
  return step;
}

Step prose_step(Step::Kind kind, const std::string& word, std::string text) {
  if (text.empty()) throw BadUsage(fmt::format("`{}` must be followed by some text.", word));
  return {.kind = kind, .text = std::move(text)};
}

Step plain_step(std::string_view line, const Variables& variables) {
  const std::string first = first_word(line);
  const std::string_view rest = trim(line.substr(first.size()));
  const auto prose = [&] { return read_prose(rest, variables); };
  if (first == "say") return {.kind = Step::Kind::kSay, .text = prose()};
  if (first == "ask") return ask_step(rest, variables);
  if (first == "let") return let_step(rest, variables);
  if (first == "wait") return wait_step(read_words(rest, variables));
  if (first == "fails") return fails_step(read_words(rest, variables));
  if (first == "try") return command_step(Step::Kind::kTry, read_words(rest, variables), "");
  if (first == "kafka") return prose_step(Step::Kind::kKafka, first, prose());
  if (first == "production") return prose_step(Step::Kind::kProduction, first, prose());
  if (first == "next") return prose_step(Step::Kind::kNext, first, prose());
  if (first == "kraft") return prose_step(Step::Kind::kKraft, first, prose());
  // These two are read before any variable has a value.
  if (first == "lesson") return {.kind = Step::Kind::kLesson, .heading = parse_heading(line)};
  if (first == "section") return prose_step(Step::Kind::kSection, first, read_prose(rest, {}));
  return command_step(Step::Kind::kCommand, read_command_words(line, variables), "");
}

// Removes one `when NAME=VALUE` from the front of `line`, and says whether it holds.
bool take_condition(std::string_view& line, const Variables& variables) {
  line = trim(line.substr(first_word(line).size()));
  const std::size_t equals = std::min(line.find('='), line.size());
  std::string_view name = trim(line.substr(0, equals));
  const bool negated = name.ends_with('!');
  if (negated) name = trim(name.substr(0, name.size() - 1));
  if (name.starts_with('$')) name.remove_prefix(1);
  line = trim(line.substr(std::min(line.find_first_not_of('=', equals), line.size())));
  const std::string_view value = line.substr(0, first_word(line).size());
  line = trim(line.substr(value.size()));
  if (!is_variable_name(name) || line.empty()) {
    throw BadUsage("Write `when NAME=VALUE` or `when NAME!=VALUE`, and then the line to run.");
  }
  if (first_word(line) == "lesson" || first_word(line) == "section") {
    throw BadUsage(fmt::format("`{}` cannot depend on a `when`.", first_word(line)));
  }
  // A variable is read as the option of its name would be, so that acks=-1 is acks=all.
  const Parameter option{.name = "--" + lower_case(name), .type = {.fold_case = true}};
  const std::string actual = usual_spelling(option, read_prose("$" + std::string(name), variables));
  return (actual == usual_spelling(option, join(read_words(value, variables), ""))) != negated;
}

std::vector<ClusterMode> parse_modes(const std::string& list) {
  std::vector<ClusterMode> modes;
  for (const std::string_view name : split(list, ',')) {
    const std::optional<ClusterMode> mode = parse_mode(lower_case(trim(name)));
    if (!mode || std::ranges::count(modes, *mode) > 0) {
      throw BadUsage(
          fmt::format("--modes: {} should be zookeeper, kraft, or both with a comma between them.",
                      in_quotes(list)));
    }
    modes.push_back(*mode);
  }
  return modes;
}

}  // namespace

Step parse_step(const std::string& line, const Variables& variables) {
  std::string_view rest = line;
  while (first_word(rest) == "when") {
    if (!take_condition(rest, variables)) return {.kind = Step::Kind::kSkipped};
  }
  return plain_step(rest, variables);
}

Step parse_guarded_step(const std::string& line, const Variables& variables) {
  std::string_view rest = line;
  while (first_word(rest) == "when") (void)take_condition(rest, variables);
  return plain_step(rest, variables);
}

Heading parse_heading(std::string_view line) {
  const std::vector<std::string> words = read_words(line, {});
  SortedWords sorted = sort_words(words, {{"--order", "N"},
                                          {"--part", "NAME"},
                                          {"--modes", "A,B"},
                                          {"--because", "TEXT"},
                                          {"--instead", "NAME"}});
  if (!sorted.arguments.empty()) sorted.arguments.erase(sorted.arguments.begin());
  Heading heading{.title = join(sorted.arguments, " ")};
  for (const std::string& order : sorted.options["--order"]) {
    integer_type(0, kLessonOrderMax).check(order);
    heading.order = static_cast<int>(parse_integer(order).value_or(0));
  }
  for (const std::string& part : sorted.options["--part"]) heading.part = part;
  for (const std::string& list : sorted.options["--modes"]) heading.modes = parse_modes(list);
  for (const std::string& text : sorted.options["--because"]) heading.because = text;
  for (const std::string& name : sorted.options["--instead"]) heading.instead = name;
  const auto is_long_option = [](const std::string& word) { return word.starts_with("--"); };
  if (heading.title.empty() || sorted.error ||
      std::ranges::any_of(sorted.unknown_options, is_long_option)) {
    throw BadUsage(fmt::format("Write `{} \"TITLE\" [--order N] [--part NAME] [--modes A,B]`.",
                               first_word(line)));
  }
  if (heading.modes.size() != 1 && !(heading.because.empty() && heading.instead.empty())) {
    throw BadUsage(
        "--because and --instead are for the mode that --modes leaves out. Name one mode, as in: "
        "--modes kraft");
  }
  return heading;
}

const std::vector<std::string>& script_words() {
  static const std::vector<std::string> words = {
      "say",     "ask",    "let",   "wait",       "fails", "try", "when",
      "section", "lesson", "kafka", "production", "kraft", "next"};
  return words;
}

std::string first_word(std::string_view line) {
  return lower_case(line.substr(0, line.find_first_of(" \t")));
}

}  // namespace brokerlab::lab
