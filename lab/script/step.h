// One line of a script, understood. Each is read twice: once before anything starts, to check it,
// and again when its turn comes and its variables have their values.
#pragma once
#include <string>
#include <vector>

#include "lab/parser/parser.h"
#include "lab/script/source.h"

namespace brokerlab::lab {

struct Step {
  enum class Kind { kSay, kWait, kLet, kLetGet, kCommand, kFails };
  Kind kind = Kind::kCommand;
  std::string text;  // The words to say, the duration, or the command as it is shown.
  std::string name;  // The variable that is set, or the error that `fails` wants, if it names one.
  std::vector<std::string> choices;  // For kLet: one value, or those to pick from.
  Invocation invocation;             // For the last three kinds.
};

[[nodiscard]] Step parse_step(const std::string& line, const Variables& variables);  // Or BadUsage.

struct Script {
  std::string name;  // As errors place it.
  std::vector<SourceLine> lines;
};

// Throws BadUsage with a FILE:LINE message for each mistake. With `needs_up`, there is no cluster
// until the script starts one.
void check_script(const Script& script, bool needs_up);

}  // namespace brokerlab::lab
