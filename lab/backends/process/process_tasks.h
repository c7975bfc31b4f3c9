// Each task is a ctl process of its own, which runs an internal command.
#pragma once
#include "lab/cluster/tasks.h"

namespace brokerlab::lab {

class ProcessTasks : public Tasks {
 public:
  explicit ProcessTasks(std::string folder) : folder_(std::move(folder)) {}

  void start(Context& context, const TaskPlan& plan) override;
  void stop(Context& context, const std::string& name, Duration grace) override;
  [[nodiscard]] bool is_running(const std::string& name) override;

 private:
  std::string folder_;
};

}  // namespace brokerlab::lab
