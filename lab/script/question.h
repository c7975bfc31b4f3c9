// An `ask`: the form of its answer, and how a prediction is marked.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/script/prediction.h"
#include "lab/script/step.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

struct MarkedAnswer {
  Truth truth;
  std::optional<bool> right;  // Nothing without a prediction, or if the truth is not known.
  std::string text;           // The answer, the fact behind it and the mark.
};

[[nodiscard]] AnswerForm answer_form(const Step& question, ClusterMode mode);
// Looks at the cluster now, if the question is about a fact. `form` is the one with which it was
// asked. `prediction` is as it was typed, or "".
[[nodiscard]] MarkedAnswer mark_question(Context& context, const Step& question, AnswerForm form,
                                         const std::string& prediction);

}  // namespace brokerlab::lab
