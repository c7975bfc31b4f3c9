// Makes ordinary commands follow the rules of the challenge that is open in their lab.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

// Makes each command ask the rules before it runs. So the rules apply at the command line, in
// scripts, in the shell and wherever else a command can be given.
[[nodiscard]] std::vector<CommandGroup> under_challenge_rules(std::vector<CommandGroup> groups);

// Why the student may not run this now, or nothing.
[[nodiscard]] std::optional<std::string> objection_to(Context& context, const Attempt& attempt,
                                                      const Command& command,
                                                      const Arguments& arguments);

}  // namespace brokerlab::lab
