#include "lab/script/errand.h"

#include <set>

#include "lab/clock/commands.h"
#include "lab/exercise/allowance.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

ErrandResult run_errand(const std::string& folder, bool throwaway, const std::string& line,
                        std::function<bool()> cancelled) {
  static const std::set<std::string> others = {"up", "freeze", "thaw", "step", "speed", "why"};
  Notepad notepad(std::move(cancelled));
  try {
    const Step step = parse_step(line, {});
    const Invocation& invocation = step.invocation;
    if (step.kind != Step::Kind::kCommand || invocation.arguments.has("--follow") ||
        invocation.arguments.has("--set") ||
        !(acts_on_cluster(*invocation.command) || others.contains(invocation.command->words))) {
      throw BadUsage("That cannot be run from here. Type it at a terminal.");
    }
    Context context(folder, notepad);
    context.in_script = true;
    context.throwaway = context.any_ports = throwaway;
    notepad.emit(run_minding_the_clock(context, invocation));
    return {true, notepad.text()};
  } catch (const std::exception& error) {
    notepad.note(error.what());
    return {false, notepad.text()};
  }
}

}  // namespace brokerlab::lab
