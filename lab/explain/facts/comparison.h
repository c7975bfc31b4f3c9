// The test that `expect` puts to an answer.
#pragma once
#include <string>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

enum class Operator { kEqual, kUnequal, kBelow, kAtMost, kAbove, kAtLeast, kHas, kLacks };

[[nodiscard]] Type operator_type();
[[nodiscard]] Operator parse_operator(const std::string& text);  // Throws BadUsage.

// Throws BadUsage if `value` is of a kind that this answer could never have: a slip of the pen must
// not make `!=` or `lacks` hold.
[[nodiscard]] bool holds(const Answer& answer, Operator op, const std::string& value);

}  // namespace brokerlab::lab
