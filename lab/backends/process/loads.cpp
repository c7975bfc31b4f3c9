// Starts and stops the background processes of loads.
#include <fmt/core.h>
#include <algorithm>
#include <csignal>

#include "brokerd/base/text.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/load_files.h"
#include "lab/backends/process/load_worker.h"
#include "lab/backends/process/process_clients.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kWorkerStartMax{20};
constexpr std::chrono::seconds kWorkerExitMax{3};
constexpr std::chrono::seconds kFirstAcksWaitMax{1};

void await_first_report(Context& context, const std::string& topic, const ProcessIdentity& worker,
                        const std::string& log) {
  const auto has_reported = [&] { return read_load_report(context.folder, topic).has_value(); };
  (void)context.wait_until({"the load to start", kWorkerStartMax}, [&] {
    return has_reported() || state_of(worker) == ProcessState::kStopped;
  });
  if (has_reported()) return;
  kill_process(worker);
  throw std::runtime_error("The load did not start. " +
                           printable(trim(read_file(log).value_or(""))));
}

void await_first_records(Context& context, const LoadPlan& plan) {
  const auto report = [&] { return read_load_report(context.folder, plan.options.topic).value(); };
  (void)context.wait_until({"the first acknowledgements", kFirstAcksWaitMax},
                           [&] { return report().acked >= plan.first_acks(); });
  if (plan.options.group.empty() || report().acked == 0) return;
  // A reader in a group has a rebalance to go through first.
  (void)context.wait_until({"the reader to join its group", member_session(context.units())},
                           [&] { return report().read > 0; });
}

}  // namespace

std::optional<std::int32_t> ProcessClients::start_load(Context& context, const LoadPlan& plan) {
  const std::string& topic = plan.options.topic;
  Launch launch{.argv = {sibling_program("ctl"), "--lab", folder_},
                .log = load_path(folder_, topic) + ".log"};
  std::ranges::move(load_worker_arguments(plan), std::back_inserter(launch.argv));
  make_folder(folder_ + "/clients");
  forget_load(topic);
  remove_tree(launch.log);

  const ProcessIdentity worker = start_background(context, load_name(topic), launch);
  await_first_report(context, topic, worker, launch.log);
  if (!context.clock().frozen()) await_first_records(context, plan);
  return worker.pid;
}

std::vector<LoadReport> ProcessClients::stop_loads(Context& context,
                                                   std::vector<LoadReport> loads) {
  // We signal all loads first, so that they wait for their last answers at the same time.
  for (const LoadReport& load : loads) {
    if (const auto worker = find_background(folder_, load_name(load.topic)))
      send_signal(*worker, SIGTERM);
  }
  for (LoadReport& load : loads) {
    stop_background(context, load_name(load.topic),
                    load_drain_time(context.units()) + kWorkerExitMax);
    load = read_load_report(folder_, load.topic).value_or(load);
  }
  return loads;
}

std::vector<LoadReport> ProcessClients::running_loads() {
  return reports_of_running_loads(folder_);
}

std::vector<LoadReport> ProcessClients::loads_at_size_limit() {
  return reports_at_size_limit(folder_);
}

void ProcessClients::forget_load(const std::string& topic) {
  remove_tree(load_path(folder_, topic) + ".report");
}

}  // namespace brokerlab::lab
