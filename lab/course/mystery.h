// A question that a challenge puts, `check answer KEY OP VALUE [of A,B,C]`, and the student's
// reply.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/explain/facts/comparison.h"
#include "lab/script/source.h"

namespace brokerlab::lab {

struct MysteryQuestion {
  std::string key;
  Operator op = Operator::kEqual;
  std::string value;
  // If there are choices, any other reply is refused as a typing mistake.
  std::vector<std::string> choices;

  // Capitals make no difference, nor does the order of a list.
  [[nodiscard]] bool is_right(const std::string& reply) const;
  [[nodiscard]] std::string form() const;  // "fault=slow|paused", "broker=..."
};

[[nodiscard]] MysteryQuestion parse_mystery_question(
    const std::vector<std::string>& words);  // Throws BadUsage.

// The KEY=VALUE words of a script's line `answer ...` or `course answer ...`. Nothing for another.
[[nodiscard]] std::optional<std::vector<std::string>> answer_words(const std::string& line,
                                                                   const Variables& variables);

}  // namespace brokerlab::lab
