#include "lab/backends/sim/play/simulated_tasks.h"

#include <utility>

namespace brokerlab::sim {

void SimulatedTasks::start(lab::Context& /*context*/, const lab::TaskPlan& plan) {
  // The back end owns this context, so the context must not own the back end.
  if (!context_)
    context_.emplace(std::shared_ptr<lab::Backend>(&backend_, [](lab::Backend*) {}), console_);
  turns_[plan.name] = plan.make(*context_);
}

void SimulatedTasks::stop(lab::Context& /*context*/, const std::string& name, Duration /*grace*/) {
  turns_.erase(name);
}

// The tasks are out of the list meanwhile, because a turn may wait, and a wait gives turns.
void SimulatedTasks::hurry() {
  for (auto& [name, turn] : std::exchange(turns_, {})) {
    try {
      if (turn()) continue;
    } catch (const lab::Refused&) {
      // The task is tried again.
    }
    turns_[name] = std::move(turn);
  }
}

}  // namespace brokerlab::sim
