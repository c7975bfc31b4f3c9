// What students hand in: the search for commands in a text, and for the student in a file's name.
#include "lab/classroom/answers/find_answer.h"
#include "lab/classroom/answers/limits.h"
#include "lab/classroom/answers/site_names.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

void run_answers(std::string_view input) {
  static_cast<void>(lab::students_named_by({std::string(input)}));
  try {
    const lab::FoundAnswer answer = lab::find_answer(input, {"hw", "Homework"});
    require(answer.lines.size() <= lab::kAnswerLinesMax, "an answer is within its limit");
    require(!answer.acts() || !answer.fingerprint().empty(), "an answer differs from none");
  } catch (const lab::BadUsage&) {
    // The student gets a row with the cause.
  }
}

Seeds answer_seeds() {
  return {"course start hw --student ann\nstop 2\nwait 0s\nanswer a=1\ndown",
          "\x1b[1mann@box:~$ ctl kill 1; ctl heal\nKilled.\nctl> settle",
          "1. Run `ctl stop 2`\n- kill 1 (the leader)\n```sh\nctl heal\n```",
          "#!/bin/sh\nfor b in 1 2; do ctl kill $(ctl get live) >x || true; done\nctl shell <<E\nE",
          "Ann_7_assignsubmission_file/ann_LATE_10_20_a.txt"};
}

const Target kAnswers("answers", run_answers, answer_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
