// What one line of a student's text is: a command, a prompt, an item of a list, or a sentence.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lab/command/parser.h"

namespace brokerlab::lab {

struct TextLine {
  int number = 0;
  std::string text;        // With no blanks around it.
  std::size_t indent = 0;  // How many blanks were in front of it.

  [[nodiscard]] bool is_comment_or_blank() const { return text.empty() || text.starts_with('#'); }
};
using TextLines = std::vector<TextLine>;

[[nodiscard]] std::string second_word(std::string_view line);  // In lower case.

// Throws BadUsage. A variable stands for any value.
[[nodiscard]] Invocation parse_written_command(std::string_view line);

// These three take a line without the word `ctl`.
[[nodiscard]] bool is_valid_line(const std::string& line);
// True if it changes the cluster or answers a question, and for a mistake that must be reported.
[[nodiscard]] bool command_acts(std::string_view line);
// It is the same for two ways to write one command.
[[nodiscard]] std::string plain_command(std::string_view line);

[[nodiscard]] bool is_lesson_name(std::string_view word);  // Of a built-in lesson.
// True if no command that begins with this word can change the mark, as with "why" and "watch".
[[nodiscard]] bool is_harmless_word(const std::string& word);

// True for a command without the word `ctl`, even one with a typing mistake. False for a sentence,
// even one that begins with a word such as "Stop".
[[nodiscard]] bool is_bare_command(std::string_view line);
// True for `ctl stop 2`, and false for "ctl is the program that I used".
[[nodiscard]] bool is_ctl_command(std::string_view line);
// True if it has a number, an option or a setting.
[[nodiscard]] bool has_arguments(std::string_view line);
[[nodiscard]] bool is_capitalized(std::string_view line);  // "Stop", but not "STOP".

struct PromptedLine {
  std::string_view typed;
  bool is_ctl_shell = false;  // The prompt is that of `ctl shell`.
};
// For a line such as "ann@laptop:~$ ctl status".
[[nodiscard]] std::optional<PromptedLine> after_prompt(std::string_view line);

struct ListItem {
  std::string_view text;
  bool is_item = false;  // It had a marker such as "1.", "Step 2:" or "-".
  bool is_numbered = false;
};
[[nodiscard]] ListItem without_list_marker(std::string_view line);

// In a list, a command may be followed by a remark or a full stop.
[[nodiscard]] std::string_view without_remark(std::string_view text);

// Applies backspaces, and removes the escape sequences that a recorded terminal has.
[[nodiscard]] std::string as_a_terminal_shows(std::string_view line);

}  // namespace brokerlab::lab
