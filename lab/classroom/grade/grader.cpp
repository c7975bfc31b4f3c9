#include "lab/classroom/grade/grader.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/run_command.h"
#include "lab/backends/process/process_backend.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/classroom/answers/find_answer.h"
#include "lab/classroom/grade/answer_run.h"
#include "lab/classroom/grade/commands.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kExplainedTopicsMax = 4;
constexpr std::size_t kNamedSkippedLinesMax = 3;

struct GradedRun {
  Grade grade;
  bool has_paused = false;
  bool has_skipped_pause = false;
};

FoundAnswer answer_to_play(const JobFolder& folder, const Job& job, const Attempt& attempt) {
  if (!job.plays_solution)
    return find_answer(read_file(folder.answer()).value(),
                       {job.exercise_name, attempt.challenge.heading.title});
  FoundAnswer solution;
  for (const auto& [number, text] : solution_of(attempt.challenge, attempt.variables)) {
    solution.lines.push_back({number, text});
  }
  return solution;
}

std::string explain_topics(Context& context) {
  std::vector<std::string> parts;
  try {
    for (const auto& [name, topic] : context.snapshot().topics) {
      if (name.starts_with("__") || parts.size() == kExplainedTopicsMax) continue;
      parts.push_back(run_command(context, parse_command({"why", "topic:" + name})).text);
    }
  } catch (const std::runtime_error& error) {
    parts.emplace_back(error.what());  // The grade stands without its explanation.
  }
  return join(parts, "\n\n");
}

// `stop` is what has ended the answer early, if anything. What it had done by then is still judged.
Grade judge_answer(Context& context, Attempt& attempt, const FoundAnswer& answer,
                   const AnswerRun& run, const std::optional<Grade>& stop) {
  Grade grade{.judgement = judge_handed_in(context, attempt)};
  std::vector<std::string> reasons;
  if (stop) reasons.push_back(stop->reason);
  for (const CheckResult& miss : grade.judgement.misses()) reasons.push_back(miss.text());
  grade.verdict = reasons.empty() ? Grade::Verdict::kPassed : Grade::Verdict::kFailed;
  if (reasons.empty()) return grade;
  if (!run.first_error.empty()) reasons.push_back(run.first_error);
  for (std::size_t i = 0; i < std::min(answer.skipped.size(), kNamedSkippedLinesMax); ++i) {
    const auto& [number, reason] = answer.skipped[i];
    reasons.push_back(fmt::format("Line {} was passed over: {}", number, reason));
  }
  if (answer.skipped.size() > kNamedSkippedLinesMax) {
    reasons.emplace_back("The page of --feedback names more such lines.");
  }
  // Some checks hold from the start, and doing nothing must not earn their points.
  if (!answer.acts()) {
    reasons.emplace_back("The answer has no command that does anything.");
    grade.judgement = nothing_judged(attempt);
  }
  grade.reason = join(reasons, " ");
  return grade;
}

GradedRun examine(Context& context, DeadlineView& deadline, const JobFolder& folder,
                  const Job& job) {
  deadline.allow(job.lab_time_limit());
  Attempt attempt = begin_attempt(
      context,
      parse_challenge({job.exercise_name, source_lines(read_file(folder.exercise()).value())}));
  const FoundAnswer answer = answer_to_play(folder, job, attempt);

  deadline.allow(job.time_limit);
  AnswerRun run(context, deadline, attempt, job);
  const std::optional<Grade> stop = run.run(answer.lines);

  deadline.allow(job.lab_time_limit());
  Grade grade = stop.value_or(
      Grade{Grade::Verdict::kTimeout, "The checks did not end on the cluster that it left."});
  grade.judgement = nothing_judged(attempt);
  try {
    if (!stop || stop->verdict == Grade::Verdict::kFailed) {
      grade = judge_answer(context, attempt, answer, run, stop);
      if (job.asks_why) grade.why = explain_topics(context);
    }
  } catch (const Interrupted&) {
    // The grade says already that the time ran out, or which line failed.
  }
  grade.played = std::move(run.played);
  return {std::move(grade), run.has_paused, run.has_skipped_pause};
}

GradedRun run_in_lab(const JobFolder& folder, const std::string& lab, const Job& job,
                     Console& console) {
  DeadlineView deadline(console);
  Context context(
      job.simulated ? std::make_shared<sim::Simulation>(job.seed, lab) : open_process_lab(lab),
      deadline);
  context.seed = job.seed;
  context.mode = job.pace.mode;
  context.throwaway = true;
  deadline.keep_time_by(context);
  std::optional<StarvationGauge> gauge;
  if (context.clock().takes_real_time()) gauge.emplace();
  prepare_lab(context, job.pace);
  GradedRun run;
  try {
    run = examine(context, deadline, folder, job);
  } catch (const Interrupted&) {
    run.grade = {Grade::Verdict::kLabFault, "The exercise's set-up did not end in time."};
  } catch (const std::exception& error) {
    run.grade = {Grade::Verdict::kLabFault, gist_of(error)};
  }
  // A pass is as doubtful as a failure, because a lost session may have done the student's work.
  const auto starvation = gauge ? gauge->starvation(context) : std::nullopt;
  if (starvation && run.grade.verdict != Grade::Verdict::kRejected) {
    run.grade = {Grade::Verdict::kStarved, *starvation};
  }
  return run;
}

// A miss hangs on timing if other pauses, and nothing else, turn it into a pass. The simulator can
// show that quickly, and with no race.
std::optional<std::string> timing_advice(const JobFolder& folder, const Job& job,
                                         const GradedRun& miss, Console& console) {
  const auto passes_with = [&](Pauses pauses) {
    Job trial = job;
    trial.simulated = true;
    trial.asks_why = false;
    trial.pauses = pauses;
    const std::string lab = fmt::format("{}/trial-{}", folder.path, raw(pauses));
    return run_in_lab(folder, lab, trial, console).grade.verdict == Grade::Verdict::kPassed;
  };
  const char* advice = nullptr;
  if (miss.has_paused && passes_with(Pauses::kNowhere)) {
    advice =
        "The miss hangs on timing: the answer passes if each command follows the last at once. The "
        "grader lets the cluster settle before each command. To prevent that, put the line `wait "
        "0s` before the command.";
  } else if ((miss.has_skipped_pause || job.pauses == Pauses::kNowhere) &&
             passes_with(Pauses::kEverywhere)) {
    advice =
        "The miss hangs on timing: the answer passes if the cluster settles before each command. "
        "Where it waits too briefly, write `settle`.";
  }
  if (advice == nullptr || (!job.simulated && passes_with(job.pauses))) return std::nullopt;
  return advice;
}

}  // namespace

Grade grade_job(const JobFolder& folder, Console& console) {
  const Job job = folder.read_job();
  GradedRun run = run_in_lab(folder, folder.lab(), job, console);
  if (run.grade.verdict != Grade::Verdict::kFailed) return run.grade;
  if (const auto advice = timing_advice(folder, job, run, console)) {
    run.grade.reason += " " + *advice;
    run.grade.hangs_on_timing = true;
  }
  return run.grade;
}

Command grader_command() {
  return {.words = "exercise grader",
          .summary = "Run one answer for `grade`",
          .example = "exercise grader FOLDER",
          .use = Command::Use::kInternal,
          .parameters = {{"FOLDER", text_type("FOLDER"), "The job", Count::kOne}},
          .run = [](Context& context, const Arguments& arguments) {
            const JobFolder folder{arguments.text("FOLDER")};
            folder.write_grade(grade_job(folder, context.console));
            return Output();
          }};
}

}  // namespace brokerlab::lab
