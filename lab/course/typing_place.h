// Lets the advice for a mistyped command know the names of the course's lessons and words.
#pragma once
#include <string>
#include <vector>

#include "lab/command/advice/typed_command.h"

namespace brokerlab::lab {

// For a person at the command line or in the shell.
[[nodiscard]] TypingPlace place_with_course(std::vector<std::string> other_words = {});

}  // namespace brokerlab::lab
