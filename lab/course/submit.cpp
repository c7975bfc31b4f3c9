#include "lab/course/submit.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/own_file.h"
#include "lab/command/parser.h"
#include "lab/command/table.h"
#include "lab/course/action_log.h"
#include "lab/course/picks.h"

namespace brokerlab::lab {
namespace {

// Returns the reason why the answer does not pass, or nothing if it passes.
std::optional<std::string> replay_answer(Context& context, const std::string& path) {
  // The grader starts processes, which this folder's code cannot do, so we reach it as a command.
  const Invocation replay = parse_command({"exercise", "replay", "--", path});
  try {
    (void)replay.command->run(context, replay.arguments);
  } catch (const Refused& refusal) {
    return refusal.what();
  }
  return std::nullopt;
}

}  // namespace

Output submit_answer(Context& context, const Arguments& arguments) {
  const Attempt attempt = present_attempt(context);
  if (const std::vector<std::string> due = attempt.unanswered(); !due.empty()) {
    throw Refused("There is no answer yet. Give one: ctl course answer " + join(due, " "));
  }
  const std::string& path = arguments.text("WORD");
  const auto save = [&](LongPauses long_pauses) {
    write_over_own_kind(path, logged_answer(context, attempt, long_pauses), is_logged_answer);
  };
  save(LongPauses::kSettle);
  context.console.note(fmt::format("Saved {}. Now it is played in another lab, as the grader will.",
                                   in_quotes(path)));
  std::optional<std::string> miss = replay_answer(context, path);
  if (miss && attempt.passed) {
    context.console.note("It did not pass there. Now it is played with your longer pauses too.");
    save(LongPauses::kWait);
    if (replay_answer(context, path)) {
      save(LongPauses::kSettle);
    } else {
      miss.reset();
    }
  }
  if (const std::string advice = grading_advice(attempt, context.settings().mode);
      !advice.empty()) {
    context.console.note(advice);
  }
  const Json json = Json::object({{"saved", path}, {"passed", !miss}, {"reason", miss}});
  if (!miss) {
    return {fmt::format("{} Hand in {}.", context.console.styled(Style::kGood, "It passes."),
                        in_quotes(path)),
            json};
  }
  context.console.emit({wrap(context.console.styled(Style::kBad, "MISS: ") + *miss, 6), json});
  const std::string next_step =
      attempt.open ? "Go on, and submit again." : "To begin again: " + attempt.restart_command();
  throw Refused(wrap(fmt::format(
      "The file is saved, but it does not pass. {}{}",
      attempt.passed ? "Your lab has passed, so that depended on a race, or on a program other "
                       "than ctl. The file has only your ctl commands. "
                     : "",
      next_step)));
}

}  // namespace brokerlab::lab
