// `app start` and the other commands with which a script runs the user's own programs.
#pragma once
#include <vector>

#include "lab/command/command.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> app_commands();

// Throws BadUsage, with FILE:LINE, if the script has an `app` line although programs are not
// allowed, or if it names an app that no earlier line starts. The script must have been checked.
void check_apps(const Script& script, const Variables& pinned, bool allows_programs);

}  // namespace brokerlab::lab
