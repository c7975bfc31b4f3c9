// The command of ctl that does what a pasted line of another program does.
#pragma once
#include <optional>
#include <string>

#include "lab/command/advice/advice.h"

namespace brokerlab::lab {

struct ToolAdvice {
  std::string headline;  // Why the line cannot be run as it is.
  Advice advice;
};

// Nothing if the words are not a line of a program that we know.
[[nodiscard]] std::optional<ToolAdvice> advice_for_tool(const CommandWords& words);

}  // namespace brokerlab::lab
