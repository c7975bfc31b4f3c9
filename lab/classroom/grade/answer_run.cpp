#include "lab/classroom/grade/answer_run.h"

#include <fmt/core.h>

#include "lab/cluster/clients.h"
#include "lab/cluster/load_report.h"
#include "lab/course/answer_limits.h"
#include "lab/course/rules.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kKeptOutputBytesMax = 4'000;  // For one line.

// It rejects the answer even in a line that may fail, unless the student's lab has refused it too.
struct ForbiddenLine : BadUsage {
  using BadUsage::BadUsage;
};

void forbid_for(const std::optional<std::string>& reason) {
  if (reason) throw ForbiddenLine(*reason);
}

void check_answer_step(const Step& step) {
  // With the exercise's seed, `pick` would choose exactly what the exercise has chosen.
  if (step.choices.size() > 1) throw ForbiddenLine("An answer cannot use `pick`.");
  if (step.invocation.command == nullptr) return;
  forbid_for(reach_beyond_lab(*step.invocation.command, step.invocation.arguments));
}

bool says_how_long_to_wait(const Step& step) {
  return step.kind == Step::Kind::kWait || step.runs("settle") ||
         (step.runs("expect") && step.invocation.arguments.has("WHEN"));
}

}  // namespace

void AnswerRun::OutputView::show(const Cue& cue) {
  if (cue.kind == Cue::Kind::kResult || cue.kind == Cue::Kind::kRefusal) note(cue.text);
}

void AnswerRun::OutputView::note(std::string_view message) {
  std::string& output = played_.back().output;
  if (message.empty() || output.size() >= kKeptOutputBytesMax) return;
  output.append(output.empty() ? "" : "\n").append(message.substr(0, kKeptOutputBytesMax));
  if (output.size() >= kKeptOutputBytesMax) output += "\n(The rest is left out.)";
}

AnswerRun::AnswerRun(Context& context, DeadlineView& deadline, Attempt& attempt, const Job& job)
    : context_(context),
      deadline_(deadline),
      attempt_(attempt),
      job_(job),
      view_(context.console, played),
      player_(context, view_),
      checker_({}, job.pace.mode),
      pause_time_left_(job.lab_time_limit()) {}

std::optional<Grade> AnswerRun::run(const std::vector<AnswerLine>& lines) {
  int number = 0;
  const auto placed = [&](Grade::Verdict verdict, const std::string& reason) {
    return Grade{verdict, fmt::format("Line {}: {}", number, reason)};
  };
  try {
    for (const auto pass : {&AnswerRun::check, &AnswerRun::play}) {
      for (const AnswerLine& line : lines) {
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

void AnswerRun::check(const AnswerLine& line) {
  if (answer_words(line.text, checker_.variables())) return;
  const Step step = checker_.check(line.text);
  if (!line.was_refused) check_answer_step(step);
}

void AnswerRun::play(const AnswerLine& line) {
  const auto replies = answer_words(line.text, player_.variables());
  const Step step =
      replies ? Step{.kind = Step::Kind::kSay} : parse_step(line.text, player_.variables());
  pause_before(step);
  played.push_back({line.number, line.text});
  // The mark is for what an answer does. A look that fails, or that a mystery refuses, does
  // nothing.
  const bool only_looks = step.kind == Step::Kind::kCommand && !step.runs("expect") &&
                          !step.runs("settle") &&
                          step.invocation.command->only_looks(step.invocation.arguments);
  const auto goes_on_after = [&](const std::exception& error) {
    view_.note(error.what());
    if (only_looks) return true;
    const bool is_forbidden = dynamic_cast<const ForbiddenLine*>(&error) != nullptr;
    const bool goes_on = is_forbidden ? line.was_refused : line.may_fail;
    if (goes_on && first_error.empty()) {
      first_error = fmt::format("Line {} had failed: {}", line.number, gist_of(error));
    }
    return goes_on;
  };
  try {
    if (replies) return take_replies(context_, attempt_, *replies);
    play_step(step, line);
  } catch (const BadUsage& error) {
    if (!goes_on_after(error)) throw;
  } catch (const Refused& error) {
    if (!goes_on_after(error)) throw;
  }
}

void AnswerRun::play_step(Step step, const AnswerLine& line) {
  check_answer_step(step);
  if (const Command* const command = step.invocation.command) {
    // The command would refuse too, but `fails` would turn that refusal into a success.
    const Arguments& arguments = step.invocation.arguments;
    forbid_for(objection_to(context_, attempt_, *command, arguments));
    forbid_for(excess_of(*command, arguments, context_.snapshot(),
                         std::ssize(context_.clients().running_loads())));
    if (!command->only_looks(arguments)) {
      has_acted_ = is_pause_due_ = true;
      is_timed_ = false;
    }
  }
  if (step.kind == Step::Kind::kWait && job_.slowdown > 1) {
    const Duration absolute = std::min(parse_duration(step.text, {}), job_.time_limit);
    if (absolute > Duration::zero()) {
      step.text = fmt::format("{}ms", absolute * job_.slowdown / Milliseconds(1));
    }
  }
  player_.play(step, line.number);
}

void AnswerRun::pause_before(const Step& step) {
  if (step.runs("settle")) is_pause_due_ = false;
  if (says_how_long_to_wait(step)) {
    is_timed_ = true;
    return;
  }
  if (step.invocation.command == nullptr || !is_pause_due_ || job_.pauses == Pauses::kNowhere)
    return;
  if (is_timed_ && job_.pauses == Pauses::kUnlessTimed) {
    has_skipped_pause = true;
    return;
  }
  has_paused = has_paused || has_acted_;
  is_pause_due_ = false;
  pause();
}

// The pauses have a time limit of their own, so they do not use up the answer's.
void AnswerRun::pause() {
  const Duration answer_time_left = deadline_.left();
  deadline_.allow(pause_time_left_);
  played.push_back({0, "settle"});
  try {
    player_.play(parse_step("settle --timeout 3lag", {}), 0);
  } catch (const Refused& refusal) {
    view_.note(refusal.what());  // A person does not wait for ever either.
  }
  if (!has_acted_) played.pop_back();
  pause_time_left_ = deadline_.left();
  deadline_.allow(answer_time_left);
}

}  // namespace brokerlab::lab
