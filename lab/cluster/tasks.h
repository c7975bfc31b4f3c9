// The part of a back end that does work in the background, after the command that began it has
// ended.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "brokerd/base/time.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

class Context;

// One turn of a task. It returns true once the task is done. If it throws Refused, it is tried
// again.
using TaskTurn = std::function<bool()>;

struct TaskPlan {
  std::string name;  // It must be usable as a file name.
  std::function<TaskTurn(Context&)> make;
  // For a back end that gives the task a process: an internal command that passes the same turn to
  // `serve_task`, and the file for its messages.
  std::vector<std::string> command;
  std::string log;
};

class Tasks {
 public:
  virtual ~Tasks() = default;

  // No task of that name may be running.
  virtual void start(Context& context, const TaskPlan& plan) = 0;
  virtual void stop(Context& context, const std::string& name, Duration grace) = 0;
  [[nodiscard]] virtual bool is_running(const std::string& name) = 0;
  virtual void hurry() {
  }  // Gives every task a turn now, if the back end decides when they get one.
};

// Runs turns with a pause between them, until the task is done, is stopped, or the lab is gone.
[[nodiscard]] Output serve_task(Context& context, const TaskTurn& turn, Duration rest);

}  // namespace brokerlab::lab
