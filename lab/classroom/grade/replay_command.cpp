// The part of `course submit` that needs processes: it grades the saved answer as `grade` will.
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/grade/pool.h"
#include "lab/course/challenge.h"

namespace brokerlab::lab {
namespace {

Output replay_saved_answer(Context& context, const Arguments& arguments) {
  const Challenge challenge = present_attempt(context).challenge;
  const Script& exercise = challenge.script;
  const std::string& path = arguments.text("ANSWER");
  std::vector<Submission> submissions =
      make_submissions({pick_answer(path, read_handed_files({path}, {}, context.console),
                                    {exercise.name, challenge.heading.title})},
                       challenge, {});
  Job job{.exercise_name = exercise.name};
  job.time_limit = parse_duration(kDefaultAnswerTimeLimit, job.pace.lab_settings().units());
  grade_all(context.console, exercise, job, 1, submissions);
  const Grade& grade = *submissions[0].grade;
  if (grade.verdict == Grade::Verdict::kPassed) return {};
  if (grade.verdict != Grade::Verdict::kLabFault) throw Refused(grade.reason);
  throw std::runtime_error("The file is saved, but the lab could not play it. " + grade.reason);
}

}  // namespace

Command answer_replay_command() {
  return {.words = "exercise replay",
          .summary = "Grade an answer to this lab's challenge, for `course submit`",
          .example = "exercise replay answer.lab",
          .use = Command::Use::kInternal,
          .parameters = {{"ANSWER", text_type("FILE"), "The answer", Count::kOne}},
          .run = replay_saved_answer};
}

}  // namespace brokerlab::lab
