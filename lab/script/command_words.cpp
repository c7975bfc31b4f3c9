#include "lab/script/command_words.h"

#include "lab/command/advice/typed_command.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

std::vector<std::string> read_command_words(std::string_view line, const Variables& variables) {
  try {
    return read_words(line, variables);
  } catch (const BadUsage&) {
    std::string literal;
    for (const char letter : line) literal.append(letter == '$' ? 2 : 1, letter);
    std::vector<std::string> words = read_words(literal, {});
    if (!is_line_of_a_tool(words)) throw;
    return words;
  }
}

}  // namespace brokerlab::lab
