#include "lab/cluster/tasks.h"

#include "lab/cluster/context.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

Output serve_task(Context& context, const TaskTurn& turn, Duration rest) {
  constexpr std::chrono::seconds kRestAfterRefusal{2};
  Duration next_turn_at{};
  for (; !context.console.interrupted() && context.has_lab(); context.clock().sleep(rest)) {
    const Duration began = context.client_time();
    if (began < next_turn_at) continue;
    try {
      if (turn()) break;
      // A costly turn must leave the brokers the processor time that they need.
      next_turn_at = context.client_time() + (context.client_time() - began);
    } catch (const Refused&) {
      next_turn_at = context.client_time() + kRestAfterRefusal;
    }
  }
  return {.streamed = true};
}

}  // namespace brokerlab::lab
