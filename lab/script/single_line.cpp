#include "lab/script/single_line.h"

#include <algorithm>

#include "lab/actions/run_command.h"
#include "lab/command/capturing_console.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

// The page must not read or write the files of the user who serves it.
bool names_a_file(const Invocation& invocation) {
  return std::ranges::any_of(invocation.command->parameters, [&](const Parameter& parameter) {
    return parameter.type.placeholder == "FILE" && invocation.arguments.has(parameter.name);
  });
}

}  // namespace

LineResult run_single_line(Backend& lab, bool throwaway, const std::string& line,
                           std::function<bool()> cancelled) {
  CapturingConsole console(std::move(cancelled));
  try {
    const Step step = parse_step(line, {});
    const Invocation& invocation = step.invocation;
    if (step.kind != Step::Kind::kCommand || !invocation.command->traits.on_page ||
        invocation.arguments.has("--follow") || invocation.arguments.has("--set") ||
        names_a_file(invocation)) {
      throw BadUsage(lab.limits().has(Feature::kLastingLab)
                         ? "That cannot be run from here. Type it at a terminal."
                         : "That cannot be run from here, and no terminal can reach a simulated "
                           "cluster. Put it in a script, and play that with: ctl run FILE --sim");
    }
    Context context(lab.open_again(), console);
    const BackendTurn turn(*context.backend());
    context.in_script = true;
    context.throwaway = context.any_ports = throwaway;
    console.emit(run_command(context, invocation));
    return {true, console.text()};
  } catch (const std::exception& error) {
    console.note(error.what());
    return {false, console.text()};
  }
}

}  // namespace brokerlab::lab
