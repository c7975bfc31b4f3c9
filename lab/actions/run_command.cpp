#include "lab/actions/run_command.h"

#include <string>

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kRefusalAtOnceMax{500};

// Empty if the clock is not what kept the command waiting.
std::string clock_hint(Context& context) {
  if (!context.has_lab()) return "";
  if (context.clock().frozen()) {
    return "\nThe lab's clock is frozen, so no broker times out or retries. See: ctl step, ctl "
           "thaw";
  }
  if (context.clock().speed() >= 1) return "";
  return "\nThe lab's clock is slowed, but a client's timeout is in real time. See: ctl speed 1";
}

}  // namespace

Output run_command(Context& context, const Invocation& invocation) {
  const Command& command = *invocation.command;
  command.require_features(context.limits(), invocation.arguments);
  context.backend()->before_command();
  const Duration began = context.client_time();
  try {
    Output output = command.run(context, invocation.arguments);
    context.backend()->after_command(context, command);
    return output;
  } catch (const Refused& refusal) {
    const std::string message = refusal.what();
    if (command.traits.takes_over || context.client_time() - began < kRefusalAtOnceMax ||
        message.find("clock") != std::string::npos) {
      throw;
    }
    throw Refused(message + clock_hint(context), refusal.error_names);
  }
}

}  // namespace brokerlab::lab
