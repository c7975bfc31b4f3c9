// The commands that the page may run. None of them reaches a file, a port or a program of the
// user's, whether it was typed, clicked, or found in a link or in a script from the page.
#pragma once
#include <chrono>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

inline constexpr std::size_t kPageLineBytesMax = 2000;
// A simulated command is computed to its end before anything else can happen.
inline constexpr std::chrono::minutes kSimulatedCommandMax{10};

struct PageCommand {
  std::string line;       // Without "ctl".
  Invocation invocation;  // It has no command if the line asks for help.

  [[nodiscard]] bool is(std::string_view words) const;  // "kill", or "course hint".
};

// Throws BadUsage. `run NAME` becomes `course start NAME`, which the session itself carries out.
[[nodiscard]] PageCommand parse_page_command(const std::string& line);

// True for the first word of commands that only a terminal can run.
[[nodiscard]] bool is_never_on_page(const std::string& word);

// These throw BadUsage. The second is for a simulated cluster, which has the limits of an answer.
void check_reach(const Invocation& invocation);
void check_size(Context& context, const Invocation& invocation);

}  // namespace brokerlab::lab
