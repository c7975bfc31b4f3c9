#include "lab/course/judge.h"

#include <fmt/core.h>

#include <cmath>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/course/check_watcher.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

using CheckOutcome = CheckResult::Outcome;

// Keeps what the last command printed, or how it was refused under `fails`.
class LastResultView : public SilentView {
 public:
  using SilentView::SilentView;
  void show(const Cue& cue) override {
    if (cue.kind == Cue::Kind::kResult || cue.kind == Cue::Kind::kRefusal) text = cue.text;
  }

  std::string text;
};

// Nothing if the line's `when` does not hold.
std::optional<CheckResult> unjudged_check(const ChallengeLine& line, const Variables& variables) {
  CheckResult result{.line = line.number, .check = line.text, .worth = line.points.value_or(0)};
  try {
    if (!line.applies(variables)) return std::nullopt;
    const std::vector<std::string> words = read_words(line.text, variables);
    result.check =
        line.kind == ChallengeLine::Kind::kAnswer ? "answer " + words.at(0) : join(words, " ");
  } catch (const BadUsage&) {
    // It uses a variable that gets its value below `student`, in a line that has not been played.
  }
  if (result.check.starts_with("expect ")) result.check.erase(0, result.check.find(' ') + 1);
  if (line.kind == ChallengeLine::Kind::kAlways) result.check.insert(0, "always ");
  result.check = printable(result.check);
  return result;
}

class Judge {
 public:
  Judge(Context& context, Attempt& attempt, bool acts_after_a_miss)
      : context_(context),
        attempt_(attempt),
        view_(context.console),
        player_(context, view_),
        acts_after_a_miss_(acts_after_a_miss) {
    player_.variables() = attempt.variables;
  }

  Judgement pass_judgement() {
    // Without this, a kill that the cluster has not noticed yet would pass or fail depending on the
    // speed of the machine.
    try {
      player_.play(parse_step("settle --timeout 5lag", {}), 0);
    } catch (const Refused&) {
      // A cluster that keeps changing is judged as it is.
    }
    mark_replies();
    note_breaches();
    for (const ChallengeLine& line : attempt_.challenge.lines) {
      if (!line.judges || line.kind == ChallengeLine::Kind::kAnswer ||
          line.kind == ChallengeLine::Kind::kAlways) {
        continue;
      }
      if (!play(line)) break;
    }
    if (!attempt_.open) note_breaches();
    for (const ChallengeLine& line : attempt_.select(ChallengeLine::Kind::kAlways)) {
      if (!results_.contains(line.number)) (void)play(line);
    }
    return judgement();
  }

 private:
  Judgement judgement() {
    Judgement judgement;
    for (const ChallengeLine& line : attempt_.challenge.lines) {
      if (results_.contains(line.number)) {
        CheckResult& result = judgement.checks.emplace_back(results_[line.number]);
        result.final = result.outcome == CheckOutcome::kFailed && (result.final || !attempt_.open);
      } else if (line.is_check()) {
        if (auto result = unjudged_check(line, player_.variables())) {
          judgement.checks.push_back(*result);
        }
      }
    }
    return judgement;
  }

  CheckResult& note(const ChallengeLine& line, CheckOutcome outcome, const std::string& seen) {
    CheckResult& result = results_[line.number];
    result = unjudged_check(line, player_.variables()).value_or(CheckResult{.line = line.number});
    result.outcome = outcome;
    result.seen = seen;
    return result;
  }

  void miss(const ChallengeLine& line, const std::string& seen, bool final) {
    CheckResult& result = note(line, CheckOutcome::kFailed, seen);
    result.complaint = printable(read_prose(line.complaint, player_.variables()));
    result.final = final;
    has_missed_ = true;
  }

  void mark_replies() {
    for (const ChallengeLine& line : attempt_.select(ChallengeLine::Kind::kAnswer)) {
      const MysteryQuestion question =
          parse_mystery_question(read_words(line.text, attempt_.variables));
      const auto reply = attempt_.replies.find(question.key);
      if (reply == attempt_.replies.end()) {
        note(line, CheckOutcome::kFailed,
             "There is no answer yet. Give one: ctl course answer " + question.form());
        has_missed_ = true;
        continue;
      }
      const std::string given = printable(question.key + "=" + reply->second);
      if (question.is_right(reply->second)) {
        note(line, CheckOutcome::kPassed, fmt::format("The answer {} is right.", given));
      } else {
        miss(line, fmt::format("The answer {} is wrong.", given), true);
      }
    }
  }

  void note_breaches() {
    const Breaches breaches = breaches_up_to_now(context_, attempt_);
    for (const ChallengeLine& line : attempt_.select(ChallengeLine::Kind::kAlways)) {
      if (breaches.contains(line.number)) miss(line, breaches.at(line.number), true);
    }
  }

  // Returns false if the following lines can no longer be judged.
  bool play(const ChallengeLine& line) {
    bool goes_on = true;
    at_line(attempt_.challenge.script.name, line.number, [&] {
      const Step step = parse_step(line.guard + line.text, player_.variables());
      if (step.kind == Step::Kind::kSkipped) return;
      const Command* const command = step.invocation.command;
      if (command != nullptr && !command->only_looks(step.invocation.arguments)) {
        goes_on = !has_missed_ || acts_after_a_miss_;
        if (!goes_on) return;
        close_attempt(context_.folder, attempt_);
      }
      try {
        view_.text.clear();
        player_.play(step, line.number);
        if (line.is_check()) note(line, CheckOutcome::kPassed, view_.text);
      } catch (const Refused& refusal) {
        miss(line, gist_of(refusal), false);
        goes_on = line.kind != ChallengeLine::Kind::kStep;
      }
    });
    return goes_on;
  }

  Context& context_;
  Attempt& attempt_;
  LastResultView view_;
  Player player_;
  bool acts_after_a_miss_;
  bool has_missed_ = false;
  std::map<int, CheckResult> results_;  // By line.
};

Judgement judge_and_close(Context& context, Attempt& attempt, bool acts_after_a_miss) {
  if (context.clock().frozen()) {
    throw Refused("The lab's clock is frozen, so the cluster cannot settle. First: ctl thaw");
  }
  context.seed = attempt.seed;
  Judgement judgement = Judge(context, attempt, acts_after_a_miss).pass_judgement();
  attempt.passed = judgement.misses().empty();
  if (attempt.passed || !attempt.open) {
    close_attempt(context.folder, attempt);
    stop_check_watcher(context);
  }
  return judgement;
}

}  // namespace

std::string CheckResult::text() const { return complaint.empty() ? seen : complaint + " " + seen; }

std::vector<CheckResult> Judgement::misses() const {
  std::vector<CheckResult> misses = checks;
  std::erase_if(misses, [](auto& check) { return check.outcome != CheckOutcome::kFailed; });
  return misses;
}

double Judgement::points() const {
  double points = 0;
  for (const CheckResult& check : checks) points += check.points();
  return points;
}

double Judgement::worth() const {
  double worth = 0;
  for (const CheckResult& check : checks) worth += check.worth;
  return worth;
}

Json Judgement::json() const {
  std::vector<Json> items;
  items.reserve(checks.size());
  for (const CheckResult& check : checks) {
    items.push_back(Json::object({{"line", check.line},
                                  {"check", check.check},
                                  {"passed", check.outcome == CheckOutcome::kPassed},
                                  {"outcome", outcome_name(check.outcome)},
                                  {"points", Json::verbatim(format_points(check.points()))},
                                  {"max_points", Json::verbatim(format_points(check.worth))},
                                  {"reason", check.complaint},
                                  {"seen", check.seen}}));
  }
  return Json::array(items);
}

Judgement judge(Context& context, Attempt& attempt) {
  // What the other checks say could give the mystery away.
  if (const std::vector<std::string> due = attempt.unanswered(); !due.empty()) {
    return {{{.check = "answer",
              .outcome = CheckOutcome::kFailed,
              .seen = "There is no answer yet. Give one: ctl course answer " + join(due, " ")}}};
  }
  return judge_and_close(context, attempt, false);
}

Judgement judge_handed_in(Context& context, Attempt& attempt) {
  close_attempt(context.folder, attempt);
  return judge_and_close(context, attempt, nothing_judged(attempt).worth() > 0);
}

Judgement nothing_judged(const Attempt& attempt) {
  Judgement judgement;
  for (const ChallengeLine& line : attempt.challenge.lines) {
    if (!line.is_check()) continue;
    if (auto result = unjudged_check(line, attempt.variables)) judgement.checks.push_back(*result);
  }
  return judgement;
}

const char* outcome_name(CheckOutcome outcome) {
  constexpr const char* kNames[] = {"passed", "failed", "not-judged"};
  return kNames[raw(outcome)];
}

std::string format_points(double points) {
  return fmt::format("{}", std::round(points * 100) / 100);
}

std::string gist_of(const std::exception& error) {
  std::string gist;
  for (const std::string_view line : split(error.what(), '\n')) {
    // Indented lines continue the sentence, as with the errors that a client met.
    if (!gist.empty() && !line.starts_with(' ')) break;
    gist += (gist.empty() ? "" : " ") + std::string(trim(line));
  }
  return gist;
}

}  // namespace brokerlab::lab
