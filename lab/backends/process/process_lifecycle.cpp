#include "lab/backends/process/process_lifecycle.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <algorithm>
#include <csignal>

#include "brokerd/base/text.h"
#include "brokerd/io/peer_check.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/known_labs.h"
#include "lab/backends/process/old_settings.h"
#include "lab/backends/process/process_port.h"
#include "lab/backends/process/process_znode_clients.h"
#include "lab/cluster/context.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

// These times are chosen so that `down` takes less than a second.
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
    // A damaged board must not keep us from stopping the processes that we know of.
  }
  return found;
}

}  // namespace

std::string ProcessLifecycle::incarnation() {
  struct stat status {};
  if (::stat((lab_.folder() + "/lab.properties").c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}", lab_.folder(), status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

void ProcessLifecycle::prepare_for_up(Context& /*context*/) {
  finish_purge();
  // If the first `up` was cut short before any broker ran, this one begins afresh.
  const std::string& folder = lab_.folder();
  if (!exists() || !path_exists(half_made_file(folder))) return;
  const BrokerList brokers = brokers_with_folders(folder);
  const auto has_run = [&](BrokerId id) { return BrokerFolder(folder, id).starts() > 0; };
  if (std::ranges::any_of(brokers, has_run)) return;
  for (const BrokerId id : brokers) remove_tree(BrokerFolder(folder, id).settings_file());
}

void ProcessLifecycle::upgrade_settings(Context& context) { upgrade_old_lab(context); }

void ProcessLifecycle::store_settings(Context& context, const LabSettings& settings,
                                      std::optional<bool> serves_other_users) {
  const std::string& folder = lab_.folder();
  write_lab_settings(folder, settings);
  mark_settings_checked(folder);
  if (serves_other_users == true) replace_file(io::other_users_file({folder}), "");
  if (serves_other_users == false) remove_tree(io::other_users_file({folder}));
  if (!context.any_ports) remember_lab(folder);  // Otherwise it is a lab for a single script.
  close();
}

void ProcessLifecycle::clear_leftovers(EventId cause) {
  Lab& lab = lab_.open();
  end_znode_clients(lab.folder());
  end_gateway(lab.folder());
  for (const shm::SessionStatus& session : lab.registry().sessions()) {
    lab.registry().close_session(session.id, cause);
  }
  // The result needs no check, because an empty table cannot overflow.
  (void)lab.controls().change_faults([](shm::FaultTable& table) { table = {}; });
  if (lab.controls().frozen()) lab.controls().set_frozen(false);
  if (lab.controls().speed() != 1) lab.controls().set_speed(1);
}

Lifecycle::Contents ProcessLifecycle::contents() {
  if (exists()) return Contents::kLab;
  if (is_half_deleted(lab_.folder())) return Contents::kHalfDeletedLab;
  if (is_vacant(lab_.folder())) return Contents::kNothing;
  throw Refused(printable(lab_.folder()) + " is not a lab, so it was left as it is. Check --lab.");
}

void ProcessLifecycle::shut_down(Context& context, Event event) {
  const LabLock lock(context);
  (void)read_lab_settings(lab_.folder());
  const LabProcesses processes = processes_of(lab_.folder());
  // Clients are stopped first, because otherwise they would count the end of the lab as failed
  // writes.
  end_processes(processes.others, SIGTERM, kLoadGrace);
  end_processes(processes.brokers, SIGUSR1, kBrokerGrace);

  clear_leftovers(lab_.open().record(std::move(event)));
  lab_.open().registry().sync_for_shutdown();
}

void ProcessLifecycle::purge(Context& context) {
  const std::string& folder = lab_.folder();
  const LabLock lock(context, Needs::kNothing);
  if (!lock.is_held()) return;
  if (!is_half_deleted(folder) && !is_vacant(folder)) begin_deleting_lab(folder);
  finish_purge();
  remove_tree(folder);
  forget_lab(folder);
}

void ProcessLifecycle::finish_purge() {
  if (!is_half_deleted(lab_.folder())) return;
  LabProcesses processes = processes_of(lab_.folder());
  processes.others.insert(processes.others.end(), processes.brokers.begin(),
                          processes.brokers.end());
  end_processes(processes.others, SIGKILL, {});
  end_gateway({lab_.folder()});
  close();
  finish_deleting_lab(lab_.folder());
}

bool ProcessLifecycle::lock(Context& context, Needs needs) {
  if (lock_depth_ == 0) {
    const Wait wait{"another ctl command to finish with this lab", std::chrono::seconds(60)};
    Descriptor folder;
    if (!context.wait_until(wait, [&] { return try_to_lock(needs, folder); })) {
      throw Refused(
          "Another ctl command is still busy with this lab. If it was suspended with Ctrl-Z, "
          "resume or end it.");
    }
    if (needs == Needs::kLab) (void)read_lab_settings(lab_.folder());
    if (!folder.is_open()) return false;
    locked_folder_ = std::move(folder);
  }
  ++lock_depth_;
  return true;
}

void ProcessLifecycle::unlock() {
  if (--lock_depth_ == 0) locked_folder_ = Descriptor();
}

// The folder itself is locked, so that there is no file to leave in one that is not a lab. It is
// opened anew each time, since the holder may delete it.
bool ProcessLifecycle::try_to_lock(Needs needs, Descriptor& folder) const {
  const std::string& path = lab_.folder();
  if (needs == Needs::kFolder) make_folder(path);
  folder = Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder.is_open()) {
    if (errno != ENOENT) throw_system_error("open the folder", path);
    return needs != Needs::kFolder;
  }
  if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_system_error("lock", path);
    return false;
  }
  struct stat locked {};
  struct stat named {};
  return ::fstat(folder.get(), &locked) == 0 && ::stat(path.c_str(), &named) == 0 &&
         locked.st_ino == named.st_ino;
}

}  // namespace brokerlab::lab
