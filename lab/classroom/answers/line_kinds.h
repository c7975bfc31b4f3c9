// What one line of a student's text is: a command, a prompt, an item of a list, or a sentence.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "lab/command/parser.h"

namespace brokerlab::lab {

// Throws BadUsage. A variable stands for any value.
[[nodiscard]] Invocation parse_written_command(std::string_view line);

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

// Applies backspaces, and removes the escape sequences that a recorded terminal has.
[[nodiscard]] std::string as_a_terminal_shows(std::string_view line);

}  // namespace brokerlab::lab
