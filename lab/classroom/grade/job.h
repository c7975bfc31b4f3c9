// One run of one answer, and what came of it. The grader and the process that does the run talk
// through the files of a folder, so that nothing an answer does to its process can harm the rest.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/classroom/pace.h"
#include "lab/course/judge.h"

namespace brokerlab::lab {

// Where the cluster gets time to settle between two commands of an answer.
enum class Pauses {
  kUnlessTimed,  // Everywhere, except where the answer says how long to wait.
  kNowhere,
  kEverywhere,
};

struct Job {
  std::string exercise_name;
  bool plays_solution = false;  // True to play the exercise's own solution instead of an answer.
  std::uint64_t seed = 0;
  StretchedTiming pace;
  bool simulated = false;
  Duration time_limit{};  // For the answer's own lines, in real or simulated time.
  Pauses pauses = Pauses::kUnlessTimed;
  // In a repeated run the timers are this many times as long, and so is each `wait` in seconds.
  std::int64_t slowdown = 1;
  bool asks_why = false;

  // For the set-up, again for the pauses, and again for the checks.
  [[nodiscard]] Duration lab_time_limit() const {
    return 100 * pace.lab_settings().units().session;
  }
};

struct PlayedLine {
  int number = 0;  // 0 for a pause that the grader has made.
  std::string text;
  std::string output;  // Its beginning, if it is long.
};

struct Grade {
  enum class Verdict {
    kPassed,
    kFailed,    // It ran, and the outcome is wrong.
    kRejected,  // It is no answer, or it breaks a rule or a limit.
    kTimeout,
    kLabFault,  // The lab failed. This says nothing about the answer.
    // The machine was too busy. The answer is run again, so this is never the final grade.
    kStarved,
  };
  Verdict verdict = Verdict::kLabFault;
  std::string reason;   // On one line.
  Judgement judgement;  // It has no checks if the answer never got a cluster.
  std::vector<PlayedLine> played;
  std::string why;  // What `ctl why` said of the topics at the end.
  bool hangs_on_timing = false;

  // Without a mark, a person must look at the answer, or grade it again.
  [[nodiscard]] bool has_mark() const {
    return verdict != Verdict::kLabFault && !judgement.checks.empty();
  }
  // A challenge with no --points is worth 1 point, all or nothing.
  [[nodiscard]] double worth() const;
  [[nodiscard]] double points() const;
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
