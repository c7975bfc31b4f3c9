// Reads lines and keys from standard input, in a way that Ctrl-C can interrupt.
#pragma once
#include <optional>
#include <string>

#include "brokerd/base/time.h"
#include "lab/command/console.h"
#include "lab/ui/terminal/terminfo/terminfo.h"

namespace brokerlab::lab {

// True if input and output are a terminal, and this process is its foreground job.
[[nodiscard]] bool user_is_at_terminal();

// Returns nothing at the end of the input. Throws Interrupted. A line that is longer than
// kScriptLineBytesMax is cut short.
[[nodiscard]] std::optional<std::string> read_plain_line(const Console& console);

struct Key {
  enum class Kind { kNone, kText, kEnter, kErase, kUp, kDown, kForward, kBack, kEnd };
  Kind kind = Kind::kNone;  // kForward and kBack are also what a presenter's clicker sends.
  char byte = 0;
};

// Needs a Screen. Gives kNone if no key comes in time, and kEnd if the terminal is gone.
[[nodiscard]] Key read_key(Milliseconds timeout);

}  // namespace brokerlab::lab
