// One run of one answer, and what came of it. The grader and the process that does the run talk
// through the files of a folder, so that nothing an answer does to its process can harm the rest.
#pragma once
#include <optional>
#include <string>

#include "lab/classroom/pace.h"

namespace brokerlab::lab {

struct Job {
  std::string exercise_name;
  bool plays_solution = false;  // True to play the exercise's own solution instead of an answer.
  std::uint64_t seed = 0;
  StretchedTiming pace;
  bool simulated = false;
  Duration time_limit{};  // For the answer's own lines, in real or simulated time.

  // For the set-up, and again for the checks.
  [[nodiscard]] Duration lab_time_limit() const {
    return 100 * pace.lab_settings().units().session;
  }
};

struct Grade {
  enum class Verdict {
    kPassed,
    kFailed,    // It ran, and the outcome is wrong.
    kRejected,  // It is no script, or it breaks a rule or a limit.
    kTimeout,
    kLabFault,  // The lab failed. This says nothing about the answer.
    // The machine was too busy. The answer is run again, so this is never the final grade.
    kStarved,
  };
  Verdict verdict = Verdict::kLabFault;
  std::string reason;  // On one line.
};

[[nodiscard]] const char* verdict_name(Grade::Verdict verdict);

struct JobFolder {
  std::string path;

  [[nodiscard]] std::string exercise() const { return path + "/exercise.lab"; }
  [[nodiscard]] std::string answer() const { return path + "/answer.lab"; }
  [[nodiscard]] std::string lab() const { return path + "/lab"; }
  [[nodiscard]] std::string log() const { return path + "/log"; }

  void write_job(const Job& job) const;
  [[nodiscard]] Job read_job() const;
  void write_grade(const Grade& grade) const;
  [[nodiscard]] std::optional<Grade> read_grade() const;
};

}  // namespace brokerlab::lab
