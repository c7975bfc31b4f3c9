// Judges an attempt by the state of the cluster, and never by what was typed.
#pragma once
#include <string>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

// What came of one check, or of a step below `student` that the cluster refused.
struct CheckResult {
  enum class Outcome { kPassed, kFailed, kNotJudged };

  int line = 0;
  std::string check;  // What it tests. For a mystery's question, it lacks the right answer.
  Outcome outcome = Outcome::kNotJudged;
  std::string seen;       // What the lab saw.
  std::string complaint;  // If it failed, its `else` text, if it has one.
  double worth = 0;       // Its points. They are 0 if the challenge has no --points.
  bool final = false;     // It failed, and nothing that the student does now can fix that.

  [[nodiscard]] double points() const { return outcome == Outcome::kPassed ? worth : 0; }
  [[nodiscard]] std::string text() const;  // The complaint, and what the lab saw.
};

struct Judgement {
  std::vector<CheckResult> checks;  // In the order of their lines.

  [[nodiscard]] std::vector<CheckResult> misses() const;
  [[nodiscard]] double points() const;
  [[nodiscard]] double worth() const;
  [[nodiscard]] Json json() const;  // A list of the checks.
};

// Lets the cluster settle, and then plays the lines below `student`. A pass closes the attempt. So
// does the first line that acts on the cluster, which is played only if nothing has been missed by
// then. A mystery must have been answered.
[[nodiscard]] Judgement judge(Context& context, Attempt& attempt);
// For an answer that was handed in, which nobody will go on with. A question that has no answer is
// a miss, and a miss does not keep later checks from earning their points.
[[nodiscard]] Judgement judge_handed_in(Context& context, Attempt& attempt);
[[nodiscard]] Judgement nothing_judged(const Attempt& attempt);

[[nodiscard]] const char* outcome_name(CheckResult::Outcome outcome);
[[nodiscard]] std::string format_points(double points);  // "2", "0.33"

// What went wrong, without the history that may follow it.
[[nodiscard]] std::string gist_of(const std::exception& error);

}  // namespace brokerlab::lab
