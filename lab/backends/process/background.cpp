// Each process has a file in processes/: a line "PID START_TICKS BOOT_ID", then the lab's path.
#include "lab/backends/process/background.h"

#include <fmt/core.h>

#include <csignal>

#include "brokerd/base/text.h"
#include "brokerd/io/tether.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

std::string processes_folder(const std::string& lab) { return lab + "/processes"; }

// A copy of a lab's folder has copies of these files, and must not claim the original's processes.
std::optional<ProcessIdentity> read_live_process(const std::string& lab, const std::string& name) {
  const std::string text = read_file(processes_folder(lab) + "/" + name).value_or("");
  const std::size_t line_end = text.find('\n');
  if (line_end == std::string::npos || text.substr(line_end + 1) != lab + "\n") return std::nullopt;
  const auto fields = split(std::string_view(text).substr(0, line_end), ' ');
  if (fields.size() != 3) return std::nullopt;
  ProcessIdentity process{static_cast<std::int32_t>(parse_integer(fields[0]).value_or(0)),
                          static_cast<std::uint64_t>(parse_integer(fields[1]).value_or(0)),
                          std::string(fields[2])};
  if (state_of(process) == ProcessState::kStopped) return std::nullopt;
  return process;
}

}  // namespace

ProcessIdentity start_background(Context& context, const std::string& name, Launch launch) {
  const LabLock lock(context);
  if (const auto running = read_live_process(context.folder, name)) {
    throw Refused(fmt::format("{} is already running, as process {}.", name, running->pid));
  }
  make_folder(processes_folder(context.folder), 0);
  launch.dies_with_us = context.throwaway;
  launch.input = io::tether_file({context.folder});
  // The process is noted before it runs, so that `down` finds it even if we are killed in between.
  return spawn_detached(launch, [&](const ProcessIdentity& process) {
    replace_file(processes_folder(context.folder) + "/" + name,
                 fmt::format("{} {} {}\n{}\n", process.pid, process.start_ticks, process.boot_id,
                             context.folder));
  });
}

std::optional<ProcessIdentity> find_background(const std::string& lab, const std::string& name) {
  return read_live_process(lab, name);
}

std::map<std::string, ProcessIdentity> background_processes(const std::string& folder) {
  std::map<std::string, ProcessIdentity> alive;
  for (const std::string& name : list_folder(processes_folder(folder))) {
    if (is_draft(name)) continue;
    if (const auto process = read_live_process(folder, name)) alive[name] = *process;
  }
  return alive;
}

std::vector<std::string> background_names(const std::string& lab) {
  std::vector<std::string> names;
  for (const auto& [name, process] : background_processes(lab)) names.push_back(name);
  return names;
}

void stop_background(Context& context, const std::string& name, Duration grace) {
  const auto process = read_live_process(context.folder, name);
  if (!process) return;
  send_signal(*process, SIGTERM);
  const auto gone = [&] { return state_of(*process) == ProcessState::kStopped; };
  if (!context.wait_until({name + " to end", grace}, gone)) kill_process(*process);
}

}  // namespace brokerlab::lab
