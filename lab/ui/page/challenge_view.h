// A challenge as the page shows it. It holds nothing that the student has not been told yet.
#pragma once
#include "lab/course/attempt.h"

namespace brokerlab::lab {

[[nodiscard]] Json challenge_json(const Context& context, const Attempt& attempt);

}  // namespace brokerlab::lab
