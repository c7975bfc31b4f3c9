// Other words for ctl's commands, such as `create topic` and `crash`.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/command/advice/advice.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// What the words could mean, the most likely first. Each is a command's name, followed by the words
// that were not part of the phrase. `other_words` begin a line without being commands.
[[nodiscard]] std::vector<Advice> meanings_of(const CommandWords& words,
                                              const std::vector<std::string>& other_words);

// The command whose name the words begin with, or null.
[[nodiscard]] const Command* command_at_start(const CommandWords& words);

// `choices` is a list such as "stop|halt". The word may be in any case.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view choices);
[[nodiscard]] CommandWords words_of(std::string_view line);  // Split at each blank.

}  // namespace brokerlab::lab
