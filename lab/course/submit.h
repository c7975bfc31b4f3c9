// `course submit`: saves what the student has done as an answer, and has that answer graded.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Output submit_answer(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
