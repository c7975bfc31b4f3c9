// Finds this boot's folder, or makes it.
#include "shm/boot.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

#include "shm/boot_id.h"
#include "shm/log.h"
#include "shm/recovery.h"
#include "shm/settings.h"

namespace brokerlab::shm {
namespace {

constexpr std::string_view kBootPrefix = "boot-";
constexpr std::string_view kBootDraftPrefix = "draft-";
constexpr std::size_t kBootIdBytesMax = 64;

std::string choose_boot_id(const Options& options) {
  if (!options.boot_id.empty()) return options.boot_id;
  const char* faked = std::getenv("BROKERLAB_BOOT_ID");
  return faked != nullptr && *faked != '\0' ? faked : kernel_boot_id();
}

std::vector<std::string> folders_but(const std::string& home, const std::string& folder,
                                     std::string_view prefix) {
  std::vector<std::string> paths;
  for (const std::string& name : names_in(folder, prefix)) paths.push_back(path_in(folder, name));
  std::erase(paths, home);
  return paths;
}

void fill_draft(const std::string& draft, const Inheritance& inherited, const Options& options) {
  const Hub hub = Hub::create(draft, inherited.lab_time);
  hub->last_event = inherited.last_event;
  hub->last_reported = inherited.last_event;
  hub->synced_zxid = inherited.tree.last_zxid();
  hub->step_limit = (inherited.lab_time + kRebootClockMargin).time_since_epoch().count();
  SettingsView::create_first(hub);
  const Log::Beginning beginning{.stamp = Stamp::make(inherited.lab_time, inherited.last_event),
                                 .shut_down = inherited.shut_down,
                                 .room = options.log_bytes};
  if (!Log::create(draft, kFirstSerial, inherited.tree, beginning)) {
    throw std::runtime_error(draft + " was removed while it was being made");
  }
}

void make_boot_folder(const std::string& home, const std::string& folder, const Options& options) {
  make_folder(folder);
  const std::string draft = make_unique_folder(path_in(folder, kBootDraftPrefix));
  try {
    fill_draft(draft, inherit_from(folders_but(home, folder, kBootPrefix)), options);
    rename_folder_if_free(draft, home);
  } catch (const std::runtime_error&) {
    remove_flat_folder(draft);
    // Unless another process made the folder first, and removed the files that were being read or
    // written here.
    if (!Hub::open(home)) throw;
  }
  remove_flat_folder(draft);
}

// Everyone does this until someone has finished it, because the process that made the folder may
// have died after its rename.
void settle(const Hub& hub, const std::string& folder) {
  sync_folder(folder);
  for (const std::string_view prefix : {kBootPrefix, kBootDraftPrefix}) {
    for (const std::string& path : folders_but(hub.folder(), folder, prefix)) {
      remove_flat_folder(path);
    }
  }
  hub->settled = 1;
}

}  // namespace

std::string boot_folder(const std::string& folder, const Options& options) {
  const std::string id = choose_boot_id(options);
  const auto plain = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_'; };
  if (id.size() > kBootIdBytesMax || !std::ranges::all_of(id, plain)) {
    throw std::runtime_error("BROKERLAB_BOOT_ID must be at most 64 letters, digits, '-' and '_'");
  }
  return path_in(folder, kBootPrefix) + id;
}

Hub open_hub(const std::string& folder, const Options& options) {
  const std::string home = boot_folder(folder, options);
  std::optional<Hub> hub = Hub::open(home);
  if (!hub) {
    make_boot_folder(home, folder, options);
    hub = Hub::open(home);
  }
  if (!hub) refuse_damaged(home, "its file named hub is gone");
  if ((*hub)->settled == 0) settle(*hub, folder);
  return *hub;
}

}  // namespace brokerlab::shm
