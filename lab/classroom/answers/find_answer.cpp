#include "lab/classroom/answers/find_answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/limits.h"
#include "lab/classroom/answers/line_kinds.h"
#include "lab/command/table.h"
#include "lab/course/judge.h"
#include "lab/script/modes.h"
#include "lab/ui/terminal/script_recorder.h"

namespace brokerlab::lab {
namespace {

using TextLines = std::vector<SourceLine>;

std::string second_word(std::string_view line) {
  return first_word(trim(line.substr(first_word(line).size())));
}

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
      lines.push_back({number, std::string(line)});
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
  auto line = std::ranges::find(lines, kSavedPreambleComment, &SourceLine::text);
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

bool is_comment_or_blank(const SourceLine& line) {
  return line.text.empty() || line.text.starts_with('#');
}

// A session has prompts, and output between them. With prompts alone it is only a list of commands.
bool is_terminal_session(const TextLines& lines) {
  bool has_prompt = false;
  bool has_output = false;
  for (const SourceLine& line : lines) {
    if (is_comment_or_blank(line)) continue;
    const ListItem item = without_list_marker(line.text);
    if (const std::optional<PromptedLine> prompted = after_prompt(item.text)) {
      if (prompted->is_ctl_shell) return true;
      has_prompt = has_prompt || prompted->typed.find("ctl ") != std::string_view::npos;
    } else if (!has_output) {
      has_output = !is_ctl_command(item.text) && !is_bare_command(item.text);
    }
  }
  return has_prompt && has_output;
}

// What had no effect when it was typed has none here.
void drop_typing_mistakes(FoundLines& found, std::size_t first) {
  static const std::set<std::string> shell_words = {"shell", "save", "exit", "quit"};
  std::vector<AnswerLine> kept(found.lines.begin(), found.lines.begin() + static_cast<long>(first));
  for (std::size_t i = first; i < found.lines.size(); ++i) {
    const AnswerLine& line = found.lines[i];
    const std::string word = first_word(line.text);
    try {
      if (shell_words.contains(word)) continue;
      const bool is_command = std::ranges::count(script_words(), word) == 0 && word != "answer";
      if (!is_command || !parse_written_command(line.text).help) kept.push_back(line);
    } catch (const BadUsage& error) {
      found.skipped.push_back({line.number, gist_of(error)});
    }
  }
  found.lines = std::move(kept);
}

void read_terminal_session(const TextLines& lines, FoundLines& found) {
  const std::size_t first = found.lines.size();
  ShellReader shell(ShellReader::Source::kTyped, found);
  for (const auto& [number, text] : lines) {
    const std::optional<PromptedLine> prompted = after_prompt(without_list_marker(text).text);
    if (!prompted || prompted->typed.empty() || prompted->typed.starts_with('#')) continue;
    if (prompted->is_ctl_shell && !starts_with_ctl(prompted->typed)) {
      found.lines.push_back({number, std::string(prompted->typed), true});
    } else if (prompted->typed.find("ctl") != std::string_view::npos ||
               prompted->typed.find_first_of("=-") != std::string_view::npos) {
      shell.read(number, prompted->typed);
    }
  }
  drop_typing_mistakes(found, first);
}

bool is_shell_script(const TextLines& lines) {
  const auto is_shell_syntax = [](const SourceLine& line) {
    const std::string& text = line.text;
    return text.starts_with("#!") || text.starts_with("set -") || text.ends_with("; do") ||
           text.ends_with("; done") || text.ends_with("; then") || text.ends_with("; fi") ||
           text.find("=$(ctl ") != std::string::npos || text.starts_with("ctl shell <<");
  };
  const auto names_ctl = [](const SourceLine& line) {
    return !is_comment_or_blank(line) && lower_case(line.text).find("ctl") != std::string::npos;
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

// In a list, a command may be followed by a remark or a full stop.
std::string_view without_remark(std::string_view text) {
  if (text.find_first_of("\"'") != std::string_view::npos) return text;
  for (const std::string_view mark : {" - ", " \u2013 ", " \u2014 ", " (", " -> ", " // "}) {
    text = trim(text.substr(0, text.find(mark)));
  }
  const bool may_be_a_sentence = is_capitalized(text) && !starts_with_ctl(text);
  if (text.ends_with('.') && (!may_be_a_sentence || has_arguments(text))) text.remove_suffix(1);
  return text;
}

// A script, a list, or sentences with commands in them.
class WrittenText {
 public:
  WrittenText(const TextLines& lines, FoundLines& found, FoundLines& mentioned)
      : found_(found),
        shell_(ShellReader::Source::kWritten, found),
        mentions_(ShellReader::Source::kWritten, mentioned),
        uses_ctl_(std::ranges::any_of(lines, [](const SourceLine& line) {
          return is_ctl_command(without_list_marker(line.text).text) ||
                 line.text.find("`ctl ") != std::string::npos;
        })) {}

  void read(const SourceLine& line) {
    if (is_comment_or_blank(line)) return;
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
      if (starts_a_command(word) && has_arguments(text)) {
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

void read_section(const TextLines& lines, FoundLines& found, FoundLines& mentioned) {
  if (is_terminal_session(lines) && !lines[0].text.starts_with("#!")) {
    read_terminal_session(lines, found);
  } else if (is_shell_script(lines)) {
    ShellReader shell(ShellReader::Source::kScript, found);
    for (const auto& [number, text] : lines) shell.read(number, text);
  } else {
    WrittenText written(lines, found, mentioned);
    for (const SourceLine& line : lines) written.read(line);
  }
}

// The code blocks of Markdown.
std::vector<TextLines> fenced_blocks(const TextLines& lines) {
  std::vector<TextLines> blocks;
  bool is_inside = false;
  for (const SourceLine& line : lines) {
    const std::string_view text = without_list_marker(line.text).text;
    const bool is_fence =
        (text.starts_with("```") && code_spans(text).empty()) || text.starts_with("~~~");
    if (is_fence && !is_inside) blocks.emplace_back();
    if (!is_fence && is_inside) blocks.back().push_back(line);
    is_inside = is_inside != is_fence;
  }
  return blocks;
}

bool line_acts(const AnswerLine& line) {
  std::string_view text = line.text;
  const std::string word = first_word(text);
  if (word == "say" || word == "let" || word == "wait") return false;
  if (word == "try" || word == "fails") text = trim(text.substr(word.size()));
  if (word == "course") return second_word(text) == "answer";
  try {
    const Invocation invocation = parse_written_command(text);
    return invocation.command != nullptr && invocation.command->words != "down" &&
           !invocation.command->only_looks(invocation.arguments);
  } catch (const BadUsage&) {
    return true;  // It is `answer`, or it is a mistake that must be reported.
  }
}

struct AttemptInText {
  int first_line = 0;
  FoundAnswer answer;
};

// Each `course start` gives the student a new cluster, so it begins another attempt.
std::vector<AttemptInText> attempts_in(const std::vector<AnswerLine>& lines) {
  std::vector<AttemptInText> attempts(1);
  for (const AnswerLine& line : lines) {
    if (first_word(line.text) != "course" || second_word(line.text) == "answer") {
      attempts.back().answer.lines.push_back(line);
      continue;
    }
    if (second_word(line.text) != "start") continue;
    try {
      const Arguments arguments = parse_command(read_words(line.text, {})).arguments;
      if (!arguments.has("WORD")) continue;
      FoundAnswer answer{.challenge = short_challenge_name(arguments.text("WORD")),
                         .variant = chosen_variant(arguments),
                         .mode = chosen_mode(arguments)};
      attempts.push_back({line.number, std::move(answer)});
    } catch (const BadUsage&) {
      // It started nothing, or we cannot know what it started.
    }
  }
  return attempts;
}

// `course start` prints the seed that it has drawn, so a pasted session has it.
std::optional<Variant> printed_variant(const TextLines& lines, int first_line) {
  constexpr std::string_view kBrief = "This is mystery number ";
  for (const auto& [number, text] : lines) {
    if (number < first_line || !text.starts_with(kBrief)) continue;
    const auto seed = parse_integer(split(std::string_view(text).substr(kBrief.size()), '.')[0]);
    if (seed && *seed >= 0) return Variant{static_cast<std::uint64_t>(*seed)};
  }
  return std::nullopt;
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

FoundAnswer last_attempt(const FoundLines& found, const TextLines& lines,
                         const std::string& challenge) {
  std::vector<AttemptInText> attempts = attempts_in(found.lines);
  const auto rank = [&](const AttemptInText& attempt) {
    return std::tuple(attempt.answer.acts(), attempt.answer.challenge == challenge,
                      attempt.first_line);
  };
  auto [first_line, answer] = std::move(*std::ranges::max_element(attempts, {}, rank));
  if (!answer.variant) answer.variant = printed_variant(lines, first_line);
  for (const SkippedLine& line : found.skipped) {
    if (line.number > first_line) answer.skipped.push_back(line);
  }
  while (!answer.lines.empty() && (first_word(answer.lines.back().text) == "down" ||
                                   answer.lines.back().text == "wait 0s")) {
    answer.lines.pop_back();
  }
  remove_unused_variables(answer.lines);
  return std::move(answer);
}

}  // namespace

bool FoundAnswer::acts() const { return std::ranges::any_of(lines, line_acts); }

std::string FoundAnswer::fingerprint() const {
  std::string all;
  for (const AnswerLine& line : lines) {
    const std::string word = first_word(line.text);
    if (!line_acts(line) && word != "wait" && word != "let") continue;
    for (const std::string_view part : split(line.text, ' ')) {
      if (part.starts_with('#')) break;
      if (!part.empty() && part != "course" && part != "try") all += lower_case(part) + ' ';
    }
    all += '\n';
  }
  return all;
}

FoundAnswer find_answer(std::string_view text, const std::string& challenge) {
  TextLines lines = lines_as_shown(text);
  remove_saved_preamble(lines);
  FoundLines found;
  FoundLines mentioned;
  // If code blocks have the commands, then the text around them only talks about those commands.
  for (const TextLines& block : fenced_blocks(lines)) read_section(block, found, mentioned);
  if (std::ranges::none_of(found.lines, line_acts)) {
    found = {};
    read_section(lines, found, mentioned);
  }
  if (std::max(found.lines.size(), mentioned.lines.size()) > kAnswerLinesMax) {
    throw BadUsage(fmt::format("An answer may have at most {} lines.", kAnswerLinesMax));
  }
  const bool is_only_mentioned = std::ranges::none_of(found.lines, line_acts) &&
                                 std::ranges::any_of(mentioned.lines, line_acts);
  FoundAnswer answer =
      last_attempt(is_only_mentioned ? mentioned : found, lines, short_challenge_name(challenge));
  answer.is_only_mentioned = is_only_mentioned;
  answer.is_blank = answer.lines.empty() &&
                    (!found.lines.empty() || std::ranges::all_of(lines, is_comment_or_blank));
  return answer;
}

std::string short_challenge_name(std::string_view name) {
  std::string lowered = lower_case(name.substr(name.rfind('/') + 1));
  return lowered.ends_with(".lab") ? lowered.substr(0, lowered.rfind('.')) : lowered;
}

}  // namespace brokerlab::lab
