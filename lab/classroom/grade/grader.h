// Grades one answer: sets the exercise up in a lab of its own, plays the answer, and has the
// outcome judged.
#pragma once
#include "lab/classroom/grade/job.h"

namespace brokerlab::lab {

// The folder has the exercise, the answer and the job. The caller clears the lab away.
[[nodiscard]] Grade grade_job(const JobFolder& folder, Console& console);

}  // namespace brokerlab::lab
