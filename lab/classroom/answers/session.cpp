#include "lab/classroom/answers/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/course/judge.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

std::optional<PromptedLine> prompted_part(const TextLine& line) {
  return after_prompt(without_list_marker(line.text).text);
}

std::string_view without_ctl(std::string_view line) {
  return starts_with_ctl(line) ? trim(line.substr(first_word(line).size())) : line;
}

// What stands below a prompt.
enum class Printed {
  kSentences,
  kCommands,  // It may have lines that look like commands, as help and a lesson have.
  kFile,
};

Printed printed_by(const PromptedLine& line) {
  static const std::set<std::string> listers = {"",      "help",  "run",     "sim",
                                                "chaos", "drill", "consume", "glossary"};
  static const std::set<std::string> course_listers = {"solution", "template", "export", "handout"};
  if (line.typed.empty()) return Printed::kSentences;
  if (!line.is_ctl_shell && !starts_with_ctl(line.typed)) {
    return first_word(line.typed) == "cat" ? Printed::kFile : Printed::kCommands;
  }
  const std::string_view command = without_ctl(line.typed);
  const bool lists =
      listers.contains(first_word(command)) || command.find("--help") != std::string_view::npos ||
      (first_word(command) == "course" && course_listers.contains(second_word(command)));
  return lists ? Printed::kCommands : Printed::kSentences;
}

class SessionReader {
 public:
  explicit SessionReader(bool reads_files) : reads_files_(reads_files) {}

  FoundLines read(const TextLines& lines) {
    for (const TextLine& line : lines) {
      if (line.is_comment_or_blank()) continue;
      if (const std::optional<PromptedLine> prompted = prompted_part(line)) {
        read_typed(line, *prompted);
      } else if (shell_.is_in_a_block() && line.text.starts_with("> ")) {
        shell_.read(line.number, std::string_view(line.text).substr(2));
      } else {
        read_unprompted(line);
      }
    }
    drop_repeats();
    std::erase_if(found_.lines, [this](const AnswerLine& line) { return had_no_effect(line); });
    return std::move(found_);
  }

 private:
  void read_typed(const TextLine& line, const PromptedLine& prompted) {
    const std::string_view typed = prompted.typed;
    // A lesson shows its own commands after a bare $, and plays them in another lab.
    if (may_be_in_a_lesson_ && line.text.starts_with("$ ")) return;
    const std::string_view command = without_ctl(typed);
    const bool starts_a_lesson = first_word(command) == "course" &&
                                 (second_word(command) == "next" ||
                                  std::ranges::any_of(split(command, ' '), is_lesson_name));
    may_be_in_a_lesson_ =
        !line.text.starts_with("$ ") && (first_word(command) == "run" || starts_a_lesson);
    printed_ = printed_by(prompted);
    prompt_indent_ = line.indent;
    if (typed.empty() || typed.starts_with('#')) return;
    if (prompted.is_ctl_shell && !starts_with_ctl(typed)) {
      found_.lines.push_back({line.number, std::string(typed), true});
    } else if (typed.find("ctl") != std::string_view::npos || first_word(typed) == "for" ||
               typed.find_first_of("=-") != std::string_view::npos || shell_.is_in_a_block()) {
      shell_.read(line.number, typed);
    }
  }

  void read_unprompted(const TextLine& line) {
    const ListItem item = without_list_marker(line.text);
    std::string_view text = item.is_item ? without_remark(item.text) : item.text;
    if (text.size() > 2 && text.front() == '`' && text.find('`', 1) == text.size() - 1) {
      text = text.substr(1, text.size() - 2);
    }
    if (text.empty() || seems_output(line, text)) return;
    if (is_ctl_command(text)) {
      shell_.read(line.number, text);
    } else if (!is_bare_command(text) || first_word(text) == "say") {
      return;
    } else if (is_valid_line(std::string(text))) {
      found_.lines.push_back({line.number, std::string(text), true});
    } else {
      found_.skipped.push_back({line.number, "It is a sentence, or a command with a mistake."});
    }
    unprompted_.insert(line.number);
  }

  [[nodiscard]] bool seems_output(const TextLine& line, std::string_view text) const {
    // The end of a sentence that ctl has wrapped can begin with a command's word.
    const std::string word = first_word(text);
    if (text.ends_with('.') || text.ends_with(',') || word == "when" ||
        (word == "answer" && second_word(text).find('=') == std::string::npos)) {
      return true;
    }
    if (!prompt_indent_ || (printed_ == Printed::kFile && reads_files_)) return false;
    return printed_ != Printed::kSentences || line.indent > *prompt_indent_;
  }

  // A student may list the commands, and then paste the session as proof.
  void drop_repeats() {
    std::set<std::string> typed;
    for (const AnswerLine& line : found_.lines) {
      if (!unprompted_.contains(line.number)) typed.insert(plain_command(line.text));
    }
    bool repeats = false;
    for (const AnswerLine& line : found_.lines) {
      if (!unprompted_.contains(line.number) || !line.acts()) continue;
      if (!typed.contains(plain_command(line.text))) return;
      repeats = true;
    }
    std::erase_if(found_.lines, [&](const AnswerLine& line) {
      return repeats && unprompted_.contains(line.number) && !line.text.starts_with("course start");
    });
  }

  // What had no effect on the challenge when it was typed has none here.
  bool had_no_effect(const AnswerLine& line) {
    static const std::set<std::string> shell_words = {"shell", "save", "exit", "quit"};
    const std::string word = first_word(line.text);
    if (shell_words.contains(word)) return true;
    if (std::ranges::count(script_words(), word) > 0 || word == "answer") return false;
    try {
      const Invocation invocation = parse_written_command(line.text);
      if (invocation.command == nullptr) return true;
      // A challenge lets a student hold the clock, and `course submit` leaves that out too.
      const Command& command = *invocation.command;
      if (!command.traits.ignores_challenge || command.traits.takes_over ||
          command.only_looks(invocation.arguments)) {
        return false;
      }
      found_.skipped.push_back(
          {line.number, fmt::format("`{}` is not played, because the grader keeps its own clock.",
                                    command.words)});
    } catch (const BadUsage& error) {
      found_.skipped.push_back({line.number, gist_of(error)});
    }
    return true;
  }

  bool reads_files_;  // What `cat` has printed counts.
  FoundLines found_;
  ShellReader shell_{ShellReader::Source::kTyped, found_};
  std::set<int> unprompted_;                  // The numbers of the commands that have no prompt.
  std::optional<std::size_t> prompt_indent_;  // Of the last prompt, if there was one.
  Printed printed_ = Printed::kSentences;
  bool may_be_in_a_lesson_ = false;
};

// The words of the command that the line refuses, or nothing if it is no refusal.
std::optional<std::string> refused_words(std::string_view line) {
  if (line.starts_with("This challenge does not allow `") ||
      line.find("` would give the mystery away.") != std::string_view::npos) {
    return std::string(split(line, '`')[1]);
  }
  for (const std::string_view refusal :
       {"You are in a challenge.", "A challenge needs an empty lab",
        "There is no file, lesson or challenge"}) {
    if (line.starts_with(refusal)) return "course";
  }
  return std::nullopt;
}

}  // namespace

bool has_prompt(const TextLine& line) {
  return !line.is_comment_or_blank() && prompted_part(line).has_value();
}

bool is_terminal_session(const TextLines& lines) {
  bool has_typed_ctl = false;
  bool has_output = false;
  for (const TextLine& line : lines) {
    if (line.is_comment_or_blank()) continue;
    if (const std::optional<PromptedLine> prompted = prompted_part(line)) {
      if (prompted->is_ctl_shell) return true;
      has_typed_ctl = has_typed_ctl || prompted->typed.find("ctl ") != std::string_view::npos;
    } else if (!has_output) {
      const std::string_view text = without_list_marker(line.text).text;
      has_output = !is_ctl_command(text) && !is_bare_command(text);
    }
  }
  return has_typed_ctl && has_output;
}

void read_terminal_session(const TextLines& lines, FoundLines& found) {
  FoundLines session = SessionReader(false).read(lines);
  if (!session.acts()) session = SessionReader(true).read(lines);
  found.lines.insert(found.lines.end(), session.lines.begin(), session.lines.end());
  found.skipped.insert(found.skipped.end(), session.skipped.begin(), session.skipped.end());
}

void remove_printed_commands(TextLines& lines) {
  for (TextLine& line : lines) {
    if (line.text.find("To begin again: ctl course start ") != std::string::npos ||
        (line.text.starts_with("To leave ") && line.text.ends_with(": ctl down"))) {
      line.text.clear();
    }
  }
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (!lines[i].text.ends_with("You may look, and run:") &&
        !lines[i].text.ends_with("What the lab had done:")) {
      continue;
    }
    // The list is indented, unless a site's text box has removed the blanks.
    const std::size_t indent = lines[i + 1].indent;
    while (i + 1 < lines.size() && lines[i + 1].indent == indent &&
           starts_a_command(first_word(without_ctl(lines[i + 1].text)))) {
      lines[++i].text.clear();
    }
  }
}

void mark_refused_commands(const TextLines& lines, FoundLines& found) {
  for (const TextLine& refusal : lines) {
    const std::optional<std::string> words = refused_words(refusal.text);
    if (!words) continue;
    int above = 0;
    for (const AnswerLine& line : found.lines) {
      if (line.number < refusal.number) above = std::max(above, line.number);
    }
    for (AnswerLine& line : found.lines) {
      if (line.number == above && first_word(line.text) == first_word(*words)) {
        line.was_refused = true;
      }
    }
  }
}

}  // namespace brokerlab::lab
