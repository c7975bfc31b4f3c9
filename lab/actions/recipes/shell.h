// Text that can be pasted into a shell.
#pragma once
#include <string>
#include <string_view>

namespace brokerlab::lab {

// One word, which the shell passes on as it is.
[[nodiscard]] std::string shell_word(std::string_view text);

// A line of commands or a comment, indented and broken to fit `width`. It means the same as before.
[[nodiscard]] std::string wrap_shell_line(std::string_view line, std::size_t indent,
                                          std::size_t width);

}  // namespace brokerlab::lab
