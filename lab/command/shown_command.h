// Quotes the words of a command for printing.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

// The command as one could type it at a shell, or in a script.
[[nodiscard]] std::string shown_command(std::vector<std::string> words);

}  // namespace brokerlab::lab
