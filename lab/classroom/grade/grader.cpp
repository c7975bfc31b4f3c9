// The grader is the process that runs one answer: it sets the exercise up in a lab of its own,
// plays the answer under the rules, and has the outcome judged.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_backend.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/grade/job.h"
#include "lab/classroom/grade/limits.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/files.h"
#include "lab/cluster/load_report.h"
#include "lab/command/table.h"
#include "lab/course/judge.h"
#include "lab/course/rules.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

// Shows nothing, and interrupts whatever is still running at its deadline.
class DeadlineView : public SilentView {
 public:
  using SilentView::SilentView;

  void keep_time_by(const Context& context) { context_ = &context; }
  void allow(Duration span) { deadline_ = context_->client_time() + span; }
  void progress(std::string_view /*message*/) override {}
  [[nodiscard]] bool interrupted() const override {
    return context_->client_time() >= deadline_ || console_.interrupted();
  }

 private:
  const Context* context_ = nullptr;
  Duration deadline_{};
};

// True for a `course` command that a student types before or after an answer, and may paste with
// it.
bool is_course_command(const std::string& line) {
  if (first_word(line) != "course") return false;
  const std::string action =
      first_word(trim(std::string_view(line).substr(first_word(line).size())));
  return action == "start" || action == "check" || action == "hint" || action == "show";
}

// It has a player of its own, so it can neither read nor change the exercise's variables.
class AnswerRun {
 public:
  AnswerRun(Context& context, Attempt& attempt)
      : context_(context),
        attempt_(attempt),
        silent_view_(context.console),
        player_(context, silent_view_) {}

  // Returns nothing if the answer ran to its end.
  std::optional<Grade> run(std::vector<SourceLine> lines) {
    if (lines.size() > kAnswerLinesMax) {
      return Grade{Grade::Verdict::kRejected,
                   fmt::format("An answer may have at most {} lines.", kAnswerLinesMax)};
    }
    std::erase_if(lines, [](const SourceLine& line) { return is_course_command(line.text); });
    int number = 0;
    const auto placed = [&](Grade::Verdict verdict, const std::string& reason) {
      return Grade{verdict, fmt::format("Line {}: {}", number, reason)};
    };
    try {
      for (const auto pass : {&AnswerRun::check, &AnswerRun::play}) {
        for (const SourceLine& line : lines) {
          number = line.number;
          (this->*pass)(line);
          context_.throw_if_interrupted();
        }
      }
    } catch (const Interrupted&) {
      return placed(Grade::Verdict::kTimeout, "The time ran out.");
    } catch (const BadUsage& error) {
      return placed(Grade::Verdict::kRejected, gist_of(error));
    } catch (const Refused& error) {
      return placed(Grade::Verdict::kFailed, gist_of(error));
    }
    return std::nullopt;
  }

 private:
  static void reject_for(const std::optional<std::string>& reason) {
    if (reason) throw BadUsage(*reason);
  }

  static void check_step(const Step& step) {
    // With the exercise's seed, `pick` would choose exactly what the exercise has chosen.
    if (step.choices.size() > 1) throw BadUsage("An answer cannot use `pick`.");
    if (step.invocation.command == nullptr) return;
    reject_for(reach_beyond_lab(*step.invocation.command, step.invocation.arguments));
  }

  void check(const SourceLine& line) {
    if (!answer_words(line.text, checker_.variables())) check_step(checker_.check(line.text));
  }

  void play(const SourceLine& line) {
    if (const auto words = answer_words(line.text, player_.variables())) {
      return take_replies(context_, attempt_, *words);
    }
    const Step step = parse_step(line.text, player_.variables());
    check_step(step);
    if (const Command* const command = step.invocation.command) {
      // The command would refuse too, but `fails` would turn that refusal into a success.
      const Arguments& arguments = step.invocation.arguments;
      reject_for(objection_to(context_, attempt_, *command, arguments));
      reject_for(excess_of(*command, arguments, context_.snapshot(),
                           std::ssize(context_.clients().running_loads())));
    }
    player_.play(step, line.number);
  }

  Context& context_;
  Attempt& attempt_;
  SilentView silent_view_;
  Player player_;
  ScriptChecker checker_;
};

Grade examine(Context& context, DeadlineView& deadline, const JobFolder& folder, const Job& job) {
  std::vector<SourceLine> answer;
  try {
    answer = source_lines(read_file(folder.answer()).value());
  } catch (const BadUsage& error) {
    return {Grade::Verdict::kRejected, error.what()};
  }
  deadline.allow(job.lab_time_limit());
  Attempt attempt = begin_attempt(
      context,
      parse_challenge({job.exercise_name, source_lines(read_file(folder.exercise()).value())}));
  if (job.plays_solution) answer = solution_of(attempt.challenge, attempt.variables);

  deadline.allow(job.time_limit);
  if (const auto grade = AnswerRun(context, attempt).run(answer)) return *grade;

  deadline.allow(job.lab_time_limit());
  std::vector<std::string> reasons;
  try {
    for (const FailedCheck& miss : judge(context, attempt)) reasons.push_back(miss.text());
  } catch (const Interrupted&) {
    return {Grade::Verdict::kTimeout, "The checks did not end on the cluster that it left."};
  }
  return {reasons.empty() ? Grade::Verdict::kPassed : Grade::Verdict::kFailed, join(reasons, " ")};
}

Output run_grader(Context& outer, const Arguments& arguments) {
  const JobFolder folder{arguments.text("FOLDER")};
  const Job job = folder.read_job();
  DeadlineView deadline(outer.console);
  Context context(job.simulated ? std::make_shared<sim::Simulation>(job.seed, folder.lab())
                                : open_process_lab(folder.lab()),
                  deadline);
  context.seed = job.seed;
  context.mode = job.pace.mode;
  context.throwaway = true;
  deadline.keep_time_by(context);
  std::optional<StarvationGauge> gauge;
  if (context.clock().takes_real_time()) gauge.emplace();
  prepare_lab(context, job.pace);
  Grade grade;
  try {
    grade = examine(context, deadline, folder, job);
  } catch (const Interrupted&) {
    grade = {Grade::Verdict::kLabFault, "The exercise's set-up did not end in time."};
  } catch (const std::exception& error) {
    grade = {Grade::Verdict::kLabFault, gist_of(error)};
  }
  // A pass is as doubtful as a failure, because a lost session may have done the student's work.
  const auto starvation = gauge ? gauge->starvation(context) : std::nullopt;
  if (starvation && grade.verdict != Grade::Verdict::kRejected) {
    grade = {Grade::Verdict::kStarved, *starvation};
  }
  folder.write_grade(grade);
  return {};
}

}  // namespace

Command grader_command() {
  return {.words = "exercise grader",
          .summary = "Run one answer for `grade`",
          .example = "exercise grader FOLDER",
          .use = Command::Use::kInternal,
          .parameters = {{"FOLDER", text_type("FOLDER"), "The job", Count::kOne}},
          .run = run_grader};
}

}  // namespace brokerlab::lab
