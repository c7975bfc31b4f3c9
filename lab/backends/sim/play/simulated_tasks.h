// The simulator's background tasks. Each gets a turn before every command, and during every wait.
#pragma once
#include <map>

#include "lab/cluster/context.h"
#include "lab/cluster/tasks.h"
#include "lab/command/capturing_console.h"

namespace brokerlab::sim {

class SimulatedTasks : public lab::Tasks {
 public:
  explicit SimulatedTasks(lab::Backend& backend) : backend_(backend) {}

  void start(lab::Context& context, const lab::TaskPlan& plan) override;
  void stop(lab::Context& context, const std::string& name, Duration grace) override;
  [[nodiscard]] bool is_running(const std::string& name) override { return turns_.contains(name); }
  void hurry() override;

  void stop_all() { turns_.clear(); }

 private:
  lab::Backend& backend_;
  lab::CapturingConsole console_;
  std::optional<lab::Context>
      context_;  // A task outlives the context of the command that began it.
  std::map<std::string, lab::TaskTurn> turns_;
};

}  // namespace brokerlab::sim
