// An `ask`: the form of its answer, and how a prediction is marked against the cluster.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

struct MarkedAnswer {
  std::string answer;         // "2", "yes"
  std::optional<bool> right;  // Nothing without a prediction.
  std::string text;           // The answer, the fact behind it and the mark.
};

// Such as "yes or no" or "a number". "" for a question that is only to be discussed.
[[nodiscard]] std::string answer_form(const Step& question, ClusterMode mode);
// Looks at the cluster now. `prediction` is as it was typed, or "".
[[nodiscard]] MarkedAnswer mark_question(Context& context, const Step& question,
                                         const std::string& prediction);

}  // namespace brokerlab::lab
