#include "lab/course/rules.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"
#include "lab/course/action_log.h"
#include "lab/course/allowance.h"
#include "lab/course/check_watcher.h"

namespace brokerlab::lab {
namespace {

// This must work even if the challenge's files are damaged.
void give_up_challenge(const Context& context) {
  try {
    if (auto attempt = read_attempt(context)) close_attempt(context.folder, *attempt);
  } catch (const std::runtime_error&) {
    remove_tree(challenge_folder(context.folder));
  }
}

void note_breaches(Context& context, const Attempt& attempt) {
  const Breaches breaches = breaches_so_far(context.folder);
  if (breaches.empty() || read_secret(context.folder)) return;
  context.console.note(wrap(fmt::format("The challenge is lost. {} To begin again: {}",
                                        breaches.begin()->second, attempt.restart_command())));
}

Output run_under_rules(const Command& command, Context& context, const Arguments& arguments) {
  if (!path_exists(challenge_folder(context.folder)) || !context.has_lab()) {
    return command.run(context, arguments);
  }
  if (command.words == "down") {
    give_up_challenge(context);
    return command.run(context, arguments);
  }
  const std::optional<Attempt> attempt = read_attempt(context);
  if (attempt && attempt->open) {
    if (const auto objection = objection_to(context, *attempt, command, arguments)) {
      throw Refused(*objection + "\nTo leave the challenge: ctl down");
    }
  }
  const auto run = [&] { return command.run(context, arguments); };
  if (attempt && attempt->open && !command.only_looks(arguments)) {
    Output output = run_and_log(context, command, arguments, run);
    note_breaches(context, *attempt);
    return output;
  }
  Output output = run();
  // The lab is the user's own again, and the next `course start` must not clear it away.
  if (attempt && command.words == "up") remove_tree(challenge_folder(context.folder));
  return output;
}

}  // namespace

std::vector<CommandGroup> under_challenge_rules(std::vector<CommandGroup> groups) {
  for (CommandGroup& group : groups) {
    for (Command& command : group.commands) {
      if (command.use == Command::Use::kInternal || command.traits.ignores_challenge) continue;
      command.run = [bare = command](Context& context, const Arguments& arguments) {
        return run_under_rules(bare, context, arguments);
      };
    }
  }
  return groups;
}

std::optional<std::string> objection_to(Context& context, const Attempt& attempt,
                                        const Command& command, const Arguments& arguments) {
  if (command.traits.reveals_mystery && read_secret(context.folder)) {
    return fmt::format("`{}` would give the mystery away. First: ctl course answer {}",
                       command.words, join(attempt.unanswered(), " "));
  }
  if (command.only_looks(arguments)) return std::nullopt;
  bool named = false;
  for (const ChallengeLine& line : attempt.select(ChallengeLine::Kind::kAllow)) {
    for (const Allowance& allowance : parse_allowances(read_words(line.text, attempt.variables))) {
      if (allowance.command->words != command.words) continue;
      if (allowance.admits(context.snapshot(), arguments)) return std::nullopt;
      named = true;
    }
  }
  const std::vector<std::string> allowed = attempt.allowed();
  return fmt::format("This challenge does not allow `{}`{}. {}", command.words,
                     named ? " with these arguments" : "",
                     allowed.empty() ? "You may only look."
                                     : "You may look, and run:\n  " + join(allowed, "\n  "));
}

}  // namespace brokerlab::lab
