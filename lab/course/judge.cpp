#include "lab/course/judge.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/course/allowance.h"
#include "lab/course/check_watcher.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

class Judge {
 public:
  Judge(Context& context, Attempt& attempt)
      : context_(context),
        attempt_(attempt),
        silent_view_(context.console),
        player_(context, silent_view_) {
    player_.variables() = attempt.variables;
  }

  std::vector<FailedCheck> pass_judgement() {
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
      if (!misses_.contains(line.number)) (void)play(line);
    }
    std::vector<FailedCheck> misses;
    for (auto& [line, miss] : misses_) {
      miss.final = miss.final || !attempt_.open;
      misses.push_back(miss);
    }
    return misses;
  }

 private:
  void miss(const ChallengeLine& line, const std::string& seen, bool final) {
    const std::string complaint = printable(read_prose(line.complaint, player_.variables()));
    misses_[line.number] =
        complaint.empty() ? FailedCheck{seen, "", final} : FailedCheck{complaint, seen, final};
  }

  void mark_replies() {
    for (const ChallengeLine& line : attempt_.select(ChallengeLine::Kind::kAnswer)) {
      const MysteryQuestion question =
          parse_mystery_question(read_words(line.text, attempt_.variables));
      const std::string& reply = attempt_.replies.at(question.key);
      if (question.is_right(reply)) continue;
      miss(line, fmt::format("The answer {}={} is wrong.", question.key, printable(reply)), true);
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
      const Command* const command = step.invocation.command;
      if (command != nullptr && !command->only_looks(step.invocation.arguments)) {
        goes_on = misses_.empty();
        if (!goes_on) return;
        close_attempt(context_.folder, attempt_);
      }
      try {
        player_.play(step, line.number);
      } catch (const Refused& refusal) {
        miss(line, gist_of(refusal), false);
        goes_on = line.kind != ChallengeLine::Kind::kStep;
      }
    });
    return goes_on;
  }

  Context& context_;
  Attempt& attempt_;
  SilentView silent_view_;
  Player player_;
  std::map<int, FailedCheck> misses_;  // By line.
};

}  // namespace

std::vector<FailedCheck> judge(Context& context, Attempt& attempt) {
  // What the other checks say could give the mystery away.
  if (const std::vector<std::string> due = attempt.unanswered(); !due.empty()) {
    return {{"There is no answer yet. Give one: ctl course answer " + join(due, " ")}};
  }
  if (context.clock().frozen()) {
    throw Refused("The lab's clock is frozen, so the cluster cannot settle. First: ctl thaw");
  }
  context.seed = attempt.seed;
  std::vector<FailedCheck> misses = Judge(context, attempt).pass_judgement();
  attempt.passed = misses.empty();
  if (attempt.passed || !attempt.open) {
    close_attempt(context.folder, attempt);
    stop_check_watcher(context);
  }
  return misses;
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
