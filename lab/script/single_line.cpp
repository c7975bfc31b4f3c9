#include "lab/script/single_line.h"

#include <set>

#include "lab/actions/commands.h"
#include "lab/course/allowance.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

LineResult run_single_line(const std::string& folder, bool throwaway, const std::string& line,
                           std::function<bool()> cancelled) {
  static const std::set<std::string> others = {"up", "freeze", "thaw", "step", "speed", "why"};
  CapturingConsole console(std::move(cancelled));
  try {
    const Step step = parse_step(line, {});
    const Invocation& invocation = step.invocation;
    if (step.kind != Step::Kind::kCommand || invocation.arguments.has("--follow") ||
        invocation.arguments.has("--set") ||
        !(acts_on_cluster(*invocation.command) || others.contains(invocation.command->words))) {
      throw BadUsage("That cannot be run from here. Type it at a terminal.");
    }
    Context context(folder, console);
    context.in_script = true;
    context.throwaway = context.any_ports = throwaway;
    console.emit(run_minding_the_clock(context, invocation));
    return {true, console.text()};
  } catch (const std::exception& error) {
    console.note(error.what());
    return {false, console.text()};
  }
}

}  // namespace brokerlab::lab
