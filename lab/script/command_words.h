// Reads the words of a line that should be a command.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "lab/script/source.h"

namespace brokerlab::lab {

// As `read_words`, except that a pasted line of another program may have that shell's variables, as
// in $KAFKA_HOME/bin/kafka-topics.sh. They stay as they are, so that the error is about the
// program.
[[nodiscard]] std::vector<std::string> read_command_words(std::string_view line,
                                                          const Variables& variables);

}  // namespace brokerlab::lab
