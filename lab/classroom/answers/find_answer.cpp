#include "lab/classroom/answers/find_answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/attempts.h"
#include "lab/classroom/answers/limits.h"
#include "lab/classroom/answers/line_kinds.h"
#include "lab/classroom/answers/session.h"
#include "lab/command/table.h"
#include "lab/course/judge.h"
#include "lab/script/step.h"
#include "lab/ui/terminal/script_recorder.h"

namespace brokerlab::lab {
namespace {

// Unlike `source_lines`, this keeps comments, blank lines and prompts.
TextLines lines_as_shown(std::string_view text) {
  TextLines lines;
  int number = 0;
  bool continued = false;
  for (const std::string_view raw_line : split(text, '\n')) {
    const std::string shown = as_a_terminal_shows(raw_line);
    std::string_view line = trim(shown);
    const bool continues =
        (line.ends_with(" \\") || line.ends_with("\t\\")) && (continued || !line.starts_with('#'));
    if (continues) line = trim(line.substr(0, line.size() - 1));
    ++number;
    if (!std::exchange(continued, continues)) {
      lines.push_back({number, std::string(line), line.empty() ? 0 : shown.find(line[0])});
      continue;
    }
    // A shell shows this prompt for the rest of a command.
    if (line.starts_with("> --")) line.remove_prefix(2);
    lines.back().text.append(" ").append(line);
  }
  return lines;
}

// The lines with which the shell's `save` builds the cluster. The challenge has done that already.
void remove_saved_preamble(TextLines& lines) {
  auto line = std::ranges::find(lines, kSavedPreambleComment, &TextLine::text);
  if (line == lines.end()) return;
  const auto first = ++line;
  if (line == lines.end() || first_word(line->text) != "up") return;
  const auto builds_the_cluster = [](const std::string& text) {
    const bool names_one_node =
        parse_integer(trim(text.substr(first_word(text).size()))).has_value();
    return text.starts_with("topic create ") || text == "freeze" ||
           (names_one_node && (first_word(text) == "start" || first_word(text) == "stop"));
  };
  for (++line; line != lines.end() && builds_the_cluster(line->text);) ++line;
  lines.erase(first, line);
}

bool is_shell_script(const TextLines& lines) {
  const auto is_shell_syntax = [](const TextLine& line) {
    const std::string& text = line.text;
    return text.starts_with("#!") || text.starts_with("set -") || text.ends_with("; do") ||
           text.ends_with("; done") || text.ends_with("; then") || text.ends_with("; fi") ||
           text.find("=$(ctl ") != std::string::npos || text.starts_with("ctl shell <<");
  };
  const auto names_ctl = [](const TextLine& line) {
    return !line.is_comment_or_blank() && lower_case(line.text).find("ctl") != std::string::npos;
  };
  return std::ranges::any_of(lines, is_shell_syntax) && std::ranges::any_of(lines, names_ctl);
}

// The parts of a line that are between backquotes.
std::vector<std::string_view> code_spans(std::string_view line) {
  std::vector<std::string_view> spans;
  for (std::size_t open = 0; (open = line.find('`')) != std::string_view::npos;) {
    const std::size_t start = line.find_first_not_of('`', open);
    const std::size_t close = line.find('`', start);
    if (close == std::string_view::npos) break;
    const std::string_view span = trim(line.substr(start, close - start));
    spans.push_back(span.starts_with("$ ") ? trim(span.substr(2)) : span);
    line.remove_prefix(std::min(line.find_first_not_of('`', close), line.size()));
  }
  return spans;
}

// A script, a list, or sentences with commands in them.
class WrittenText {
 public:
  WrittenText(const TextLines& lines, FoundLines& found, FoundLines& mentioned)
      : found_(found),
        shell_(ShellReader::Source::kWritten, found),
        mentions_(ShellReader::Source::kWritten, mentioned),
        uses_ctl_(std::ranges::any_of(lines, [](const TextLine& line) {
          return is_ctl_command(without_list_marker(line.text).text) ||
                 line.text.find("`ctl ") != std::string::npos;
        })) {}

  void read(const TextLine& line) {
    if (line.is_comment_or_blank()) return;
    ListItem item = without_list_marker(line.text);
    if (const auto prompted = after_prompt(item.text);
        prompted && starts_with_ctl(prompted->typed)) {
      item.text = prompted->typed;
    }
    if (item.text.starts_with("$ ")) item.text = trim(item.text.substr(2));
    if (item.text.size() > 4 && item.text.starts_with("**") && item.text.ends_with("**")) {
      item.text = item.text.substr(2, item.text.size() - 4);
    }
    if (!is_ctl_command(item.text) && read_code_spans(line.number, item)) return;
    // Outside a list, only the value that `produce` writes can end in a full stop.
    const bool ends_a_sentence = starts_with_ctl(item.text) && item.text.ends_with('.') &&
                                 second_word(item.text) != "produce";
    if (take(line.number, item.is_item || ends_a_sentence ? without_remark(item.text) : item.text))
      return;
    // As in "Stop the followers: ctl stop 2 3" and "Answer: broker=3".
    const std::size_t colon = item.text.find(": ");
    if (colon == std::string_view::npos) return;
    const std::string_view rest = without_remark(trim(item.text.substr(colon + 1)));
    const bool is_reply =
        first_word(item.text) == "answer:" && first_word(rest).find('=') != std::string::npos;
    if (is_reply) found_.lines.push_back({line.number, "answer " + std::string(rest)});
    if (is_ctl_command(rest)) shell_.read(line.number, rest);
  }

 private:
  // Returns false if the text is no command.
  bool take(int number, std::string_view text) {
    const std::string word = first_word(text);
    const bool is_for_a_shell = word == "kcat" || word.starts_with("kafka-") ||
                                (word == "sleep" && has_arguments(text)) ||
                                (word == "echo" && text.find("| ctl ") != std::string_view::npos);
    if (is_ctl_command(text) || is_for_a_shell) {
      shell_.read(number, text);
      return true;
    }
    // Among lines that begin with `ctl`, a line such as "Produce a record" is a heading.
    if ((uses_ctl_ && is_capitalized(text) && !has_arguments(text)) || !is_bare_command(text)) {
      const bool is_short = !is_capitalized(text) && std::ranges::count(text, ' ') < 3;
      if (starts_a_command(word) && !is_harmless_word(word) && (has_arguments(text) || is_short)) {
        found_.skipped.push_back({number, "It is a sentence, or a command with a mistake."});
      }
      return false;
    }
    found_.lines.push_back({number, std::string(text)});
    return true;
  }

  // Returns false if the line has no code span.
  bool read_code_spans(int number, const ListItem& item) {
    const std::vector<std::string_view> spans = code_spans(item.text);
    if (spans.empty() || item.text.starts_with("say ")) return false;
    const std::string_view before = trim(item.text.substr(0, item.text.find('`')));
    const bool ends_the_line = item.text.ends_with('`') || item.text.ends_with("`.");
    const bool is_step = item.is_numbered || (item.is_item && before.empty()) ||
                         (ends_the_line && (before.empty() || before.ends_with(':')));
    for (const std::string_view span : spans) {
      if (is_ctl_command(span)) {
        (is_step ? shell_ : mentions_).read(number, span);
      } else if (is_step && !uses_ctl_ && (span.data() == spans[0].data() || has_arguments(span))) {
        (void)take(number, span);
      }
    }
    return true;
  }

  FoundLines& found_;
  ShellReader shell_;
  ShellReader mentions_;
  bool uses_ctl_;
};

void read_shell_script(const TextLines& lines, FoundLines& found) {
  ShellReader shell(ShellReader::Source::kScript, found);
  for (const TextLine& line : lines) shell.read(line.number, line.text);
}

void read_written_text(const TextLines& lines, FoundLines& found, FoundLines& mentioned) {
  WrittenText written(lines, found, mentioned);
  for (const TextLine& line : lines) written.read(line);
}

// No answer can play these, but they change nothing in its lab, so they must not cost its mark.
bool pass_over_if_harmless(const AnswerLine& line, std::vector<SkippedLine>& skipped) {
  const std::string word = first_word(line.text);
  if (word == "course" || std::ranges::count(script_words(), word) > 0) return false;
  try {
    const Invocation invocation = parse_written_command(line.text);
    if (invocation.command == nullptr) return true;  // It asks for help.
    const Command& command = *invocation.command;
    const Arguments& arguments = invocation.arguments;
    const bool can_be_played = command.traits.in_answers && !invocation.lab &&
                               !arguments.has("--follow") && !arguments.has("--serve");
    const bool has_its_own_lab = command.traits.takes_over && !invocation.lab;
    if (!has_its_own_lab && (can_be_played || !command.only_looks(arguments))) return false;
    skipped.push_back(
        {line.number, fmt::format("An answer cannot use `{}`, so it is not played, "
                                  "nor is anything that was done in it.",
                                  command.traits.in_answers ? line.text : command.words)});
  } catch (const BadUsage& error) {
    if (!is_harmless_word(word)) return false;
    skipped.push_back({line.number, gist_of(error)});
  }
  return true;
}

void read_section(const TextLines& lines, FoundLines& found, FoundLines& mentioned) {
  if (is_terminal_session(lines) && !lines[0].text.starts_with("#!")) {
    const auto first_prompt = std::ranges::find_if(lines, has_prompt);
    const TextLines above(lines.begin(), first_prompt);
    const bool has_script = is_shell_script(above);
    if (has_script) read_shell_script(above, found);
    read_terminal_session(has_script ? TextLines(first_prompt, lines.end()) : lines, found);
  } else if (is_shell_script(lines)) {
    read_shell_script(lines, found);
  } else {
    read_written_text(lines, found, mentioned);
  }
}

// The code blocks of Markdown.
std::vector<TextLines> fenced_blocks(const TextLines& lines) {
  std::vector<TextLines> blocks;
  bool is_inside = false;
  for (const TextLine& line : lines) {
    const std::string_view text = without_list_marker(line.text).text;
    const bool is_fence =
        (text.starts_with("```") && code_spans(text).empty()) || text.starts_with("~~~");
    if (is_fence && !is_inside) blocks.emplace_back();
    if (!is_fence && is_inside) blocks.back().push_back(line);
    is_inside = is_inside != is_fence;
  }
  return blocks;
}

// A shell script sets variables for other programs too, from values that we do not have.
void remove_unused_variables(std::vector<AnswerLine>& lines) {
  std::string later_text;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const std::string name = second_word(line->text);
    const bool is_unused = first_word(line->text) == "let" &&
                           line->text.find_first_of("$/`") != std::string::npos &&
                           later_text.find("$" + name) == std::string::npos &&
                           later_text.find("${" + name) == std::string::npos &&
                           later_text.find("when " + name) == std::string::npos;
    if (is_unused || line->text.ends_with("= ")) line->text.clear();
    later_text += lower_case(line->text);
  }
  std::erase_if(lines, [](const AnswerLine& line) { return line.text.empty(); });
}

struct CommandsInText : FoundLines {
  bool is_only_mentioned = false;
};

CommandsInText commands_in_text(const TextLines& lines) {
  const auto read = [&](const std::vector<TextLines>& sections, FoundLines& mentioned) {
    FoundLines found;
    for (const TextLines& section : sections) read_section(section, found, mentioned);
    if (std::max(found.lines.size(), mentioned.lines.size()) > kAnswerLinesMax) {
      throw BadUsage(fmt::format("An answer may have at most {} lines.", kAnswerLinesMax));
    }
    for (FoundLines* const each : {&found, &mentioned}) {
      std::erase_if(each->lines, [&](const AnswerLine& line) {
        return pass_over_if_harmless(line, each->skipped);
      });
    }
    return found;
  };
  FoundLines mentioned;
  // If code blocks have the commands, then the text around them only talks about those commands.
  FoundLines found = read(fenced_blocks(lines), mentioned);
  if (!found.acts()) found = read({lines}, mentioned);
  if (!found.acts() && mentioned.acts()) return {std::move(mentioned), true};
  return {std::move(found)};
}

// "# ctl stop 2" is a comment, or a command after root's prompt.
bool may_have_roots_prompt(const TextLine& line) {
  return line.text.starts_with("# ") && is_ctl_command(trim(std::string_view(line.text).substr(1)));
}

TextLines with_roots_prompts(TextLines lines) {
  for (TextLine& line : lines) {
    if (may_have_roots_prompt(line)) line.text[0] = '$';
  }
  return lines;
}

// Whatever form the text was taken to have, no command in it is left out without a word.
void note_unread_commands(const TextLines& lines, FoundLines& found) {
  FoundLines all;
  FoundLines mentioned;
  try {
    read_written_text(with_roots_prompts(lines), all, mentioned);
  } catch (const BadUsage&) {
    // What it has found by then is still worth a note.
  }
  std::set<int> numbers;
  std::set<std::string> commands;
  for (const SkippedLine& line : found.skipped) numbers.insert(line.number);
  for (const AnswerLine& line : found.lines) {
    numbers.insert(line.number);
    commands.insert(plain_command(line.text));
  }
  std::vector<SkippedLine> unread;
  for (const AnswerLine& line : all.lines) {
    const bool is_row_of_help =
        line.text.find("   ") != std::string::npos && !has_arguments(line.text);
    if (numbers.contains(line.number) || is_row_of_help ||
        !commands.insert(plain_command(line.text)).second || !is_valid_line(line.text) ||
        !line.acts()) {
      continue;
    }
    const bool is_comment =
        may_have_roots_prompt(*std::ranges::find(lines, line.number, &TextLine::number));
    unread.push_back(
        {line.number,
         is_comment ? "It begins with #, so it is a comment. If that is root's prompt, remove it."
                    : fmt::format("{} was taken for output or a remark. If it belongs to the "
                                  "answer, write it as the other commands are written.",
                                  in_quotes(line.text))});
  }
  found.skipped.insert(found.skipped.begin(), unread.begin(), unread.end());
}

}  // namespace

std::string FoundAnswer::fingerprint() const {
  std::string all;
  for (const AnswerLine& line : lines) {
    const std::string word = first_word(line.text);
    if (line.acts() || word == "wait" || word == "let") all += plain_command(line.text) + '\n';
  }
  return all;
}

FoundAnswer find_answer(std::string_view text, const WantedChallenge& wanted) {
  TextLines lines = lines_as_shown(text);
  remove_saved_preamble(lines);
  remove_printed_commands(lines);
  CommandsInText found = commands_in_text(lines);
  if (!found.acts() && std::ranges::any_of(lines, may_have_roots_prompt)) {
    if (CommandsInText typed = commands_in_text(with_roots_prompts(lines)); typed.acts()) {
      found = std::move(typed);
      found.is_only_mentioned = true;
    }
  }
  mark_refused_commands(lines, found);
  note_unread_commands(lines, found);
  FoundAnswer answer = last_attempt(found, lines, wanted);
  while (!answer.lines.empty() && (first_word(answer.lines.back().text) == "down" ||
                                   answer.lines.back().text == "wait 0s")) {
    answer.lines.pop_back();
  }
  remove_unused_variables(answer.lines);
  answer.is_only_mentioned = found.is_only_mentioned;
  answer.is_blank =
      answer.lines.empty() &&
      (!found.lines.empty() || std::ranges::all_of(lines, &TextLine::is_comment_or_blank));
  return answer;
}

}  // namespace brokerlab::lab
