// Reading standard input without losing sight of Ctrl-C.
#pragma once
#include <optional>
#include <string>

#include "brokerd/base/time.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

// Input and output are a terminal, and we are its foreground job.
[[nodiscard]] bool user_is_at_terminal();
[[nodiscard]] bool terminal_can_draw();

// Nothing at the end of the input. Throws Interrupted. A line past kScriptLineBytesMax is cut
// there.
[[nodiscard]] std::optional<std::string> read_plain_line(const Console& console);

struct Key {
  enum class Kind { kNone, kText, kEnter, kErase, kUp, kDown, kForward, kBack, kEnd };
  Kind kind = Kind::kNone;  // kForward and kBack are also what a presenter's clicker sends.
  char byte = 0;
};

// From a terminal in raw mode. kNone if nothing comes in time, and kEnd if the terminal is gone.
[[nodiscard]] Key read_key(Milliseconds timeout);

}  // namespace brokerlab::lab
