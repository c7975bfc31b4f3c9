// One playing of a script from end to end, with a record of how each check came out.
#pragma once
#include <exception>

#include "lab/script/outcome.h"
#include "lab/script/player.h"

namespace brokerlab::lab {

struct Performance {
  Outcome outcome;
  std::exception_ptr error;  // What the first line that failed threw, with FILE:LINE.
};

// The lines before `first_line` are played unseen and in haste, to bring the lab to the state that
// the rest expects. A line that fails ends it, unless the view wants to go on.
[[nodiscard]] Performance perform(Player& player, ScriptView& view, const Script& script,
                                  int first_line);

}  // namespace brokerlab::lab
