// Judges an attempt by what has become of the cluster, and never by what was typed.
#pragma once
#include <string>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

struct Miss {
  std::string reason;  // The check's `else`, or without one what was seen.
  std::string seen;    // What the lab saw, if that is not the reason already.
  bool final = false;  // Nothing that the student does now can mend it.

  [[nodiscard]] std::string text() const { return seen.empty() ? reason : reason + " " + seen; }
};

// None if it passes. It lets the cluster settle, and then plays the lines below `student`. A pass
// closes the attempt. So does the first line that acts on the cluster, which is played only if
// nothing has been missed by then.
[[nodiscard]] std::vector<Miss> judge(Context& context, Attempt& attempt);

// What went wrong, without the history that may follow it.
[[nodiscard]] std::string gist_of(const std::exception& error);

}  // namespace brokerlab::lab
