// A text may begin several challenges, or one several times. One of these attempts is the answer.
#pragma once
#include "lab/classroom/answers/find_answer.h"
#include "lab/classroom/answers/line_kinds.h"

namespace brokerlab::lab {

// The last attempt at the wanted challenge. `found` has the commands of all of `text`. Throws
// BadUsage if the text does not tell which attempt that is.
[[nodiscard]] FoundAnswer last_attempt(const FoundLines& found, const TextLines& text,
                                       const WantedChallenge& wanted);

}  // namespace brokerlab::lab
