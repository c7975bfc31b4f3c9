// The one way in which a command is run, whether it was typed, clicked or read from a script.
#pragma once
#include <functional>

#include "lab/cluster/context.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

// Throws BadUsage if the back end cannot do it. If the command times out while the clock is frozen
// or slowed, its refusal says so.
[[nodiscard]] Output run_command(Context& context, const Invocation& invocation);

// While it exists, `check` sees each command that this thread runs, and may throw BadUsage. So it
// holds for all lines of a script that is not trusted, with the values that their variables have.
class CommandGuard {
 public:
  using Check = std::function<void(Context&, const Invocation&)>;
  explicit CommandGuard(Check check);
  CommandGuard(const CommandGuard&) = delete;
  CommandGuard& operator=(const CommandGuard&) = delete;
  ~CommandGuard();

 private:
  Check outer_;
};

}  // namespace brokerlab::lab
