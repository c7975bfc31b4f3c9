#include "lab/backends/process/shutdown.h"

#include <algorithm>
#include <csignal>

#include "lab/backends/process/background.h"
#include "lab/backends/process/known_labs.h"
#include "lab/backends/process/lock.h"
#include "lab/cluster/faults.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

// Together they keep `down` under a second.
constexpr Milliseconds kLoadGrace{200};
constexpr Milliseconds kBrokerGrace{500};

struct LabProcesses {
  std::vector<ProcessIdentity> brokers;
  std::vector<ProcessIdentity> others;
};

LabProcesses processes_of(const std::string& folder) {
  LabProcesses found;
  for (const auto& [name, process] : background_processes(folder)) {
    (broker_of_actor(name) ? found.brokers : found.others).push_back(process);
  }
  const std::string shm = io::LabFolder{folder}.shm();
  try {
    for (const std::int32_t slot : shm::board_slots(shm)) {
      const auto post = shm::read_board(shm, slot);
      const auto by_hand = post ? find_process(post->pid, "brokerd", shm) : std::nullopt;
      if (by_hand && std::ranges::count(found.brokers, *by_hand) == 0) {
        found.brokers.push_back(*by_hand);
      }
    }
  } catch (const std::runtime_error&) {
    // A damaged board must not keep us from stopping those that we know of.
  }
  return found;
}

}  // namespace

void clear_leftovers(Lab& lab, EventId cause) {
  for (const shm::SessionStatus& session : lab.registry().sessions()) {
    lab.registry().close_session(session.id, cause);
  }
  (void)lab.controls().change_faults(
      [](shm::FaultTable& table) { table = {}; });  // It does not grow.
  if (lab.controls().frozen()) lab.controls().set_frozen(false);
  if (lab.controls().speed() != 1) lab.controls().set_speed(1);
}

void shut_down(Context& context) {
  const LabLock lock(context);
  (void)read_lab_settings(context.folder);
  const LabProcesses processes = processes_of(context.folder);
  // Clients first, or they would count the end of the lab as failed writes.
  end_processes(processes.others, SIGTERM, kLoadGrace);
  end_processes(processes.brokers, SIGUSR1, kBrokerGrace);
  Lab& lab = context.lab();
  clear_leftovers(lab, lab.record({.kind = "lab-down", .text = "The lab was shut down."}));
  lab.registry().sync_for_shutdown();
}

void finish_purge(Context& context) {
  if (!is_half_deleted(context.folder)) return;
  LabProcesses processes = processes_of(context.folder);
  processes.others.insert(processes.others.end(), processes.brokers.begin(),
                          processes.brokers.end());
  end_processes(processes.others, SIGKILL, {});
  context.close_lab();
  finish_deleting_lab(context.folder);
}

void purge(Context& context) {
  const LabLock lock(context, LabLock::Needs::kNothing);
  if (!lock.is_held()) return;
  if (!is_half_deleted(context.folder) && !is_vacant(context.folder)) {
    begin_deleting_lab(context.folder);
  }
  finish_purge(context);
  remove_tree(context.folder);
  forget_lab(context.folder);
}

}  // namespace brokerlab::lab
