// Reads a pasted terminal session, in which commands stand among what they have printed.
#pragma once
#include "lab/classroom/answers/line_kinds.h"
#include "lab/classroom/answers/shell_reader.h"

namespace brokerlab::lab {

[[nodiscard]] bool has_prompt(const TextLine& line);
// A session has prompts, and output between them. With prompts alone it is only a list of commands.
[[nodiscard]] bool is_terminal_session(const TextLines& lines);

// A command with no prompt counts too, unless it seems to be output, or all such commands only
// repeat what was typed. Throws BadUsage.
void read_terminal_session(const TextLines& lines, FoundLines& found);

// Blanks the commands that a challenge prints, such as the list of those that it allows.
void remove_printed_commands(TextLines& lines);
// Sets `was_refused` for each command below which the text has the lab's refusal.
void mark_refused_commands(const TextLines& lines, FoundLines& found);

}  // namespace brokerlab::lab
