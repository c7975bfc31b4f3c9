#include "lab/command/shown_command.h"

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

std::string shown_command(std::vector<std::string> words) {
  for (std::string& word : words) {
    word = printable(word);
    if (!word.empty() && word.find_first_of(" \"'#$&()*;<>?[\\`|") == std::string::npos) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? R"('"'"')" : std::string(1, letter);
    word = quoted + "'";
  }
  return join(words, " ");
}

}  // namespace brokerlab::lab
