#include "lab/actions/run_command.h"

#include <algorithm>
#include <string>
#include <vector>

#include "lab/command/advice/typed_command.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kRefusalAtOnceMax{500};

thread_local CommandGuard::Check guard_of_thread;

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

// Empty unless another word of the command names a topic, as in `produce to orders hello`.
std::string topic_hint(Context& context, const Invocation& invocation, const Refused& refusal) {
  if (std::ranges::count(refusal.error_names, "UNKNOWN_TOPIC_OR_PARTITION") == 0) return "";
  std::vector<std::string> topics;
  for (const auto& [name, topic] : context.snapshot().topics) topics.push_back(name);
  return advice_for_missing_topic(invocation, topics);
}

}  // namespace

CommandGuard::CommandGuard(Check check) : outer_(std::move(guard_of_thread)) {
  guard_of_thread = std::move(check);
}

CommandGuard::~CommandGuard() { guard_of_thread = std::move(outer_); }

Output run_command(Context& context, const Invocation& invocation) {
  const Command& command = *invocation.command;
  if (guard_of_thread) guard_of_thread(context, invocation);
  command.require_features(context.limits(), invocation.arguments);
  context.backend()->before_command();
  const Duration began = context.client_time();
  try {
    Output output = command.run(context, invocation.arguments);
    context.backend()->after_command(context, command);
    return output;
  } catch (const Refused& refusal) {
    if (command.traits.takes_over) throw;
    const std::string message = refusal.what();
    if (const std::string hint = topic_hint(context, invocation, refusal); !hint.empty()) {
      throw Refused(message + hint, refusal.error_names);
    }
    if (context.client_time() - began < kRefusalAtOnceMax ||
        message.find("clock") != std::string::npos) {
      throw;
    }
    throw Refused(message + clock_hint(context), refusal.error_names);
  }
}

}  // namespace brokerlab::lab
