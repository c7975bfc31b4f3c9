#include "lab/backends/process/known_labs.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "brokerd/log/record_batch.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/lab.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLinksFolder = "/labs-v1";

fs::path link_to(const std::string& state, const std::string& folder) {
  return fmt::format("{}{}/{:08x}", state, kLinksFolder, crc32c(folder));
}

bool is_own_lab(const std::string& folder) try {
  struct stat status {};
  return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
         S_ISDIR(status.st_mode) && ::access(folder.c_str(), R_OK | X_OK) == 0 && is_lab(folder);
} catch (const std::runtime_error&) {
  return false;  // A lab that cannot be read must not hide the others.
}

bool has_only_a_registry(const std::string& folder) try {
  return path_exists(io::LabFolder{folder}.shm()) && !is_lab(folder) && !is_half_deleted(folder) &&
         brokers_with_folders(folder).empty();
} catch (const std::runtime_error&) {
  return false;
}

std::vector<std::string> places_to_look() {
  std::vector<std::string> places;
  std::error_code error;  // A folder that cannot be listed has no labs.
  for (const fs::path& path : fs::directory_iterator(temporary_folder(), error)) {
    if (path.filename().string().starts_with("brokerlab-")) places.push_back(path);
  }
  if (const auto state = state_folder()) {
    places.push_back(fs::canonical(*state + "/default", error));
    for (const fs::path& link : fs::directory_iterator(*state + kLinksFolder, error)) {
      places.push_back(fs::read_symlink(link, error));
    }
  }
  return places;
}

// The registry's files say which lab a broker is in, even after they have been deleted.
std::optional<std::string> lab_of(const ProcessIdentity& broker) {
  for (const std::string& path : files_mapped_by(broker)) {
    const std::size_t end = path.rfind("/shm/boot-");
    if (end != std::string::npos) return path.substr(0, end);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Duration> KnownLab::age() const {
  std::optional<Duration> oldest;
  for (const ProcessIdentity& broker : brokers)
    oldest = std::max(oldest, std::optional(age_of(broker)));
  return oldest;
}

void remember_lab(const std::string& folder) {
  const auto state = state_folder();
  if (!state) return;
  try {
    make_folder(*state + kLinksFolder);
    fs::create_symlink(folder, link_to(*state, folder));
  } catch (const std::runtime_error&) {
    // The link exists already, or the home folder cannot be written.
  }
}

void forget_lab(const std::string& folder) {
  std::error_code ignored;
  if (const auto state = state_folder()) fs::remove(link_to(*state, folder), ignored);
}

std::vector<KnownLab> known_labs() {
  std::map<std::string, std::vector<ProcessIdentity>> brokers;
  for (const std::string& folder : places_to_look()) {
    if (is_own_lab(folder)) brokers.try_emplace(folder);
  }
  for (const ProcessIdentity& broker : own_processes("brokerd")) {
    if (const auto folder = lab_of(broker)) brokers[*folder].push_back(broker);
  }
  std::vector<KnownLab> labs;
  labs.reserve(brokers.size());
  for (const auto& [folder, running] : brokers) {
    const bool is_of_ctl = is_own_lab(folder);
    const bool is_by_hand = has_only_a_registry(folder);
    labs.push_back({folder, is_of_ctl || is_by_hand, running,
                    is_of_ctl && background_processes(folder).contains(kKeeperName), is_by_hand});
  }
  return labs;
}

}  // namespace brokerlab::lab
