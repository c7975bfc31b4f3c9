// Judges an attempt by the state of the cluster, and never by what was typed.
#pragma once
#include <string>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

struct FailedCheck {
  std::string reason;  // The check's `else` text. Without one, what the lab saw.
  std::string seen;    // What the lab saw, if that is not the reason already.
  bool final = false;  // Nothing that the student does now can fix it.

  [[nodiscard]] std::string text() const { return seen.empty() ? reason : reason + " " + seen; }
};

// Returns the failed checks, or none if the attempt passes. It lets the cluster settle, and then
// plays the lines below `student`. A pass closes the attempt. So does the first line that acts on
// the cluster, which is played only if nothing has been missed by then.
[[nodiscard]] std::vector<FailedCheck> judge(Context& context, Attempt& attempt);

// What went wrong, without the history that may follow it.
[[nodiscard]] std::string gist_of(const std::exception& error);

}  // namespace brokerlab::lab
