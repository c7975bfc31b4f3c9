#include "lab/backends/process/process_tasks.h"

#include "lab/backends/process/background.h"

namespace brokerlab::lab {

void ProcessTasks::start(Context& context, const TaskPlan& plan) {
  Launch launch{.argv = {sibling_program("ctl"), "--lab", folder_}, .log = plan.log};
  launch.argv.insert(launch.argv.end(), plan.command.begin(), plan.command.end());
  (void)start_background(context, plan.name, launch);
}

void ProcessTasks::stop(Context& context, const std::string& name, Duration grace) {
  stop_background(context, name, grace);
}

bool ProcessTasks::is_running(const std::string& name) {
  return find_background(folder_, name).has_value();
}

}  // namespace brokerlab::lab
