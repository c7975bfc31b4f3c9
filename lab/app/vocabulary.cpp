// ctl's commands: the portable ones, and those that need processes, threads, sockets or a terminal.
#include "lab/command/vocabulary.h"
#include "lab/app/app_commands.h"
#include "lab/app/portable/commands.h"
#include "lab/app/portable/rewindable_run.h"
#include "lab/app/run.h"
#include "lab/backends/process/gateway_server.h"
#include "lab/backends/process/keeper.h"
#include "lab/backends/process/load_worker.h"
#include "lab/backends/process/process_backend.h"
#include "lab/backends/process/program/supervisor.h"
#include "lab/classroom/drill/drill.h"
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/host/commands.h"
#include "lab/course/rules.h"
#include "lab/search/chaos/chaos.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/terminal/shell.h"
#include "lab/ui/terminal/watch.h"

namespace brokerlab::lab {
namespace {

std::vector<CommandGroup> native_commands() {
  std::vector<CommandGroup> groups = portable_commands(serve_metrics);
  add_commands(groups, "Faults", {chaos_command()});
  add_commands(groups, "Looking",
               {watch_command(), web_command(open_process_lab, make_rewindable_run)}, "record");
  add_commands(groups, "Looking", {replay_command()});
  add_commands(groups, "Scripts and the course", {run_script_command(), shell_command()}, "course");
  add_commands(groups, "Scripts and the course",
               {drill_command(), grade_command(), grader_command(), answer_replay_command()});
  add_commands(groups, "Your own programs", app_commands());
  add_commands(groups, "This machine", host_commands());
  add_commands(groups, "This machine",
               {keeper_command(), load_worker_command(), supervisor_command(),
                znode_client_command(), gateway::command()});
  return groups;
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = under_challenge_rules(native_commands());
  return groups;
}

}  // namespace brokerlab::lab
