#include "lab/classroom/answers/shell_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/limits.h"
#include "lab/classroom/answers/line_kinds.h"
#include "lab/cluster/lab_settings.h"
#include "lab/command/errors.h"
#include "lab/course/action_log.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

constexpr double kSleepSessionsMax = 5;

std::string_view after_first_word(std::string_view line) {
  return trim(line.substr(first_word(line).size()));
}

struct ShellCommand {
  std::string text;    // Without its redirections.
  std::string joiner;  // The operator after it, if any: ; & && | ||
};

// True if a < or > that follows this text is the operator of an `expect`.
bool awaits_comparison(std::string_view text) {
  while (!text.empty() && first_word(text) != "expect") text = after_first_word(trim(text));
  return !text.empty() && after_first_word(after_first_word(text)).empty();
}

// An operator counts only beside a blank, so that a value such as a;b stays one word.
std::string_view operator_at(std::string_view rest, bool after_blank) {
  if (rest == ";" || rest.starts_with("; ") || rest.starts_with(";ctl ")) return ";";
  for (const std::string_view joiner : {"&&", "||", "|", "&", ";"}) {
    if (after_blank && rest.starts_with(joiner) && !rest.starts_with("&>")) return joiner;
  }
  return "";
}

std::vector<ShellCommand> split_shell_line(std::string_view line) {
  std::vector<ShellCommand> commands(1);
  char closer = 0;  // What will end the quotation or the $( that we are in.
  bool is_redirection = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    const bool after_blank = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t';
    std::string& text = commands.back().text;
    if (closer != 0) {
      if (rest[0] == closer && (closer == '\'' || line[i - 1] != '\\')) closer = 0;
    } else if (rest[0] == '"' || rest[0] == '\'' || rest.starts_with("$(")) {
      closer = rest[0] == '$' ? ')' : rest[0];
    } else if (rest[0] == '#' && after_blank) {
      break;
    } else if (const std::string_view joiner = operator_at(rest, after_blank); !joiner.empty()) {
      commands.back().joiner = joiner;
      commands.emplace_back();
      is_redirection = false;
      i += joiner.size() - 1;
      continue;
    } else if (after_blank && (rest.starts_with("\\>") || rest.starts_with("\\<"))) {
      continue;
    } else if (after_blank && (rest[0] == '<' || rest[0] == '>' || rest.starts_with("2>") ||
                               rest.starts_with("1>") || rest.starts_with("&>"))) {
      is_redirection = is_redirection || !awaits_comparison(text);
    }
    if (!is_redirection) text += rest[0];
  }
  return commands;
}

bool is_assignment(std::string_view command) {
  const std::size_t equals = command.find('=');
  return equals != std::string_view::npos && is_variable_name(command.substr(0, equals));
}

// Removes words such as `do` and `time`, and settings of the environment.
std::string_view without_shell_prefixes(std::string_view command) {
  static const std::set<std::string> prefixes = {"do",  "then", "else",   "sudo",  "time",
                                                 "env", "{",    "export", "local", "readonly"};
  while (prefixes.contains(first_word(command)) ||
         (is_assignment(command) &&
          first_word(command).find_first_of("(\"'") == std::string::npos &&
          !after_first_word(command).empty())) {
    command = after_first_word(command);
  }
  return command;
}

// The word after <<, or an empty text.
std::string here_document_end(std::string_view line) {
  const std::size_t at = line.find("<<");
  if (at == std::string_view::npos || line.substr(at).starts_with("<<<")) return "";
  std::string word(split(trim(line.substr(at + 2)), ' ')[0]);
  std::erase_if(word, [](char letter) { return letter == '\'' || letter == '"' || letter == '-'; });
  return word;
}

}  // namespace

bool AnswerLine::acts() const { return !was_refused && command_acts(text); }

bool FoundLines::acts() const { return std::ranges::any_of(lines, &AnswerLine::acts); }

bool starts_with_ctl(std::string_view line) {
  std::string word = first_word(line);
  std::erase(word, '"');
  const bool is_path = word.ends_with("/ctl") && !word.starts_with('#');
  return word == "ctl" || word == "$ctl" || word == "${ctl}" || is_path;
}

void ShellReader::read(int number, std::string_view line) {
  number_ = number;
  if (!here_document_end_.empty()) {
    if (line == here_document_end_) {
      here_document_end_.clear();
    } else if (here_document_is_ours_ && !line.empty() && !line.starts_with('#')) {
      if (line != "exit" && first_word(line) != "save") add(std::string(line), true);
    }
    return;
  }
  const std::vector<ShellCommand> commands = split_shell_line(line);
  if (source_ != Source::kTyped && !trim(commands[0].text).empty()) {
    here_document_end_ = here_document_end(line);
    here_document_is_ours_ = starts_with_ctl(line) && first_word(after_first_word(line)) == "shell";
    if (!here_document_end_.empty() && here_document_is_ours_) return;
  }
  const std::size_t lines_before = found_.lines.size();
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::string joiner_before = i == 0 ? "" : commands[i - 1].joiner;
    const std::string_view command = without_shell_prefixes(trim(commands[i].text));
    if (command.empty() || follow_structure(command)) continue;
    if (joiner_before == "||") {
      if (starts_with_ctl(command)) found_.skipped.push_back({number_, "It follows ||."});
      continue;
    }
    const std::string_view feeder = joiner_before == "|" ? trim(commands[i - 1].text) : "";
    const std::string input(first_word(feeder) == "echo" ? after_first_word(feeder) : "");
    if (source_ == Source::kTyped && found_.lines.size() > lines_before &&
        starts_with_ctl(command) && !found_.lines.back().text.starts_with("try settle")) {
      add("wait 0s", false);
    }
    read_command(command, input, may_fail_ || commands[i].joiner == "||");
  }
}

void ShellReader::read_command(std::string_view command, const std::string& input, bool may_fail) {
  const std::string word = first_word(command);
  const std::string_view rest = after_first_word(command);
  if (starts_with_ctl(command)) return add_ctl_command(rest, input, may_fail);
  if (word == "!" && starts_with_ctl(rest))
    return add_ctl_command(after_first_word(rest), "", true);
  if (is_assignment(command)) return add_assignment(command);
  if (word == "sleep") return add_sleep(rest);
  if (word == "set" && source_ == Source::kScript &&
      first_word(rest).find('e') != std::string::npos) {
    may_fail_ = rest.starts_with('+');
  }
  if (word == "kcat" || word.find("kafka-") != std::string::npos || word == "iptables") {
    found_.skipped.push_back(
        {number_, fmt::format("It runs {}, and only ctl's commands are played.", in_quotes(word))});
  }
}

// Returns true if the command opens or closes a block.
bool ShellReader::follow_structure(std::string_view command) {
  const std::string word = first_word(command);
  const std::string_view rest = after_first_word(command);
  if (word == "done" || word == "fi" || word == "esac" || word == "}") {
    end_block();
    return true;
  }
  const bool is_function = word == "function" || word.ends_with("()") || rest.starts_with("()");
  if (word != "for" && word != "while" && word != "until" && word != "if" && word != "case" &&
      !is_function) {
    return false;
  }
  std::optional<Loop>& loop = blocks_.emplace_back();
  const std::string_view list = after_first_word(rest);
  if (word == "for" && first_word(list) == "in" &&
      list.find_first_of("$`{*") == std::string::npos) {
    loop = Loop{first_word(rest), {}, found_.lines.size()};
    for (const std::string_view value : split(after_first_word(list), ' ')) {
      if (!value.empty()) loop->values.emplace_back(value);
    }
  }
  // A condition, or the body of a function, may be in the same line.
  const std::string_view inner = trim(is_function ? split(command, '{').back() : rest);
  if (starts_with_ctl(inner)) add_ctl_command(after_first_word(inner), "", true);
  return true;
}

void ShellReader::end_block() {
  if (blocks_.empty()) return;
  const std::optional<Loop> loop = std::move(blocks_.back());
  blocks_.pop_back();
  if (!loop || loop->first_line == found_.lines.size()) return;
  std::vector<AnswerLine>& lines = found_.lines;
  const std::vector<AnswerLine> body(lines.begin() + static_cast<long>(loop->first_line),
                                     lines.end());
  lines.resize(loop->first_line);
  for (const std::string& value : loop->values) {
    if (lines.size() > kAnswerLinesMax) {
      throw BadUsage(fmt::format("An answer may have at most {} lines.", kAnswerLinesMax));
    }
    lines.push_back({body[0].number, fmt::format("let {} = {}", loop->variable, value)});
    lines.insert(lines.end(), body.begin(), body.end());
  }
}

void ShellReader::add_ctl_command(std::string_view command, const std::string& input,
                                  bool may_fail) {
  const std::string word = first_word(command);
  if (std::ranges::count(blocks_, false, &std::optional<Loop>::has_value) > 0) {
    // A function may clear up at the end, or look, or only pass its arguments on to ctl.
    if (word == "course" || word == "down" || is_harmless_word(word) || command == "\"$@\"") return;
    throw BadUsage(fmt::format(
        "Line {}: No shell runs an answer, so a command in a function, an `if` or such a loop "
        "cannot be followed. Write each command in a line of its own.",
        number_));
  }
  if (command.empty()) return;
  const std::string value = word == "produce" && !input.empty() ? " " + input : "";
  add(with_substitutions(std::string(command) + value), may_fail);
}

void ShellReader::add_assignment(std::string_view command) {
  const std::size_t equals = command.find('=');
  add(fmt::format("let {} = {}", command.substr(0, equals),
                  with_substitutions(command.substr(equals + 1))),
      false);
}

// The student's lab had the default timing, and the grader's timers are shorter. A sleep is there
// to let the cluster react, so it is never shorter than that.
void ShellReader::add_sleep(std::string_view span) {
  if (span.ends_with('s')) span.remove_suffix(1);
  const double sessions =
      parse_decimal(span).value_or(0) / in_seconds(LabSettings().units().session);
  add("wait " + in_sessions(sessions > 0 ? std::min(sessions, kSleepSessionsMax) : 0), false);
  add("try settle", false);
}

// Gives each $(ctl get FACT) a `let` of its own.
std::string ShellReader::with_substitutions(std::string_view text) {
  std::string replaced;
  for (std::size_t open = 0; (open = text.find("$(")) != std::string_view::npos;) {
    const std::size_t close = text.find(')', open);
    if (close == std::string_view::npos) break;
    const std::string_view inner = trim(text.substr(open + 2, close - open - 2));
    if (!starts_with_ctl(inner) || first_word(after_first_word(inner)) != "get") break;
    const std::string name = fmt::format("result{}", found_.lines.size() + 1);
    add(fmt::format("let {} = {}", name, after_first_word(inner)), false);
    replaced += fmt::format("{}${{{}}}", text.substr(0, open), name);
    text.remove_prefix(close + 1);
  }
  return replaced.append(text);
}

}  // namespace brokerlab::lab
