#include "lab/backends/process/lab.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/io/silence_files.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kLabFile = "lab.properties";
constexpr std::string_view kDeletedLabFile = "lab.being-deleted";
constexpr const char* kLabFormatKey = "brokerlab.format";
constexpr std::string_view kLabFormat = "1";
constexpr std::string_view kKraftLabFormat = "2";  // A release without that mode must refuse it.
constexpr std::string_view kOverridePrefix = "set.";
constexpr std::string_view kFromFilePrefix = "config.";
constexpr std::size_t kLabFileBytesMax = std::size_t{1} << 20;

std::string lab_file(const std::string& folder) { return fmt::format("{}/{}", folder, kLabFile); }

std::string deleted_lab_file(const std::string& folder) {
  return fmt::format("{}/{}", folder, kDeletedLabFile);
}

// Empty unless the folder has a properties file of that name.
Properties read_lab_file(const std::string& folder) {
  const std::string text = read_file(lab_file(folder), kLabFileBytesMax).value_or("");
  try {
    return parse_properties(text);
  } catch (const std::runtime_error&) {
    return {};
  }
}

// Whoever can write to a lab decides which processes ctl signals and which files it truncates.
void require_own_folder(const std::string& folder) {
  struct stat status {};
  if (::stat(folder.c_str(), &status) == 0 && status.st_uid != ::geteuid()) {
    throw Refused(fmt::format("{} belongs to another user. Choose a folder of your own with --lab.",
                              printable(folder)));
  }
}

void read_quorum_settings(const std::string& folder, Properties& stored, LabSettings& settings) {
  settings.mode = ClusterMode::kKraft;
  // `grade` and `drill` store a lab's mode before its `up` has chosen the quorum.
  if (parse_mode(stored["mode"]) == settings.mode && stored["controllers"] == "none") return;
  settings.combined = stored["combined"] == "true";
  settings.cluster_id = stored["cluster.id"];
  settings.first_controller =
      static_cast<BrokerId>(parse_integer(stored["first.controller"]).value_or(raw(kNoBroker)));
  bool is_sound = parse_mode(stored["mode"]) == settings.mode && !settings.cluster_id.empty();
  for (const std::string_view word : split(stored["controllers"], ',')) {
    const std::int64_t id = parse_integer(word).value_or(-1);
    is_sound = is_sound && id >= 0 && id <= INT32_MAX;
    settings.controllers.push_back(static_cast<BrokerId>(id));
  }
  if (is_sound && !settings.controllers.empty()) return;
  throw Refused(fmt::format(
      "{} is damaged: it needs the lines mode, controllers and cluster.id as `up` wrote them. Put "
      "them back, or delete the lab with: ctl down --purge",
      printable(lab_file(folder))));
}

// Throws Refused unless the folder holds a lab of ours, in a format that we can read.
Properties read_known_lab_file(const std::string& folder) {
  Properties stored = read_lab_file(folder);
  if (!stored.contains(kLabFormatKey)) {
    throw Refused(fmt::format("There is no lab in {}. Start one with: ctl up", printable(folder)));
  }
  require_own_folder(folder);
  if (stored[kLabFormatKey] != kLabFormat && stored[kLabFormatKey] != kKraftLabFormat) {
    throw Refused(fmt::format(
        "The lab in {} has format {}, and this ctl reads formats {} and {}. Use the ctl that made "
        "it, or choose another folder with --lab.",
        printable(folder), in_quotes(stored[kLabFormatKey]), kLabFormat, kKraftLabFormat));
  }
  return stored;
}

std::string shm_folder_made(const io::LabFolder& folder) {
  make_folder(folder.shm(), 0);
  return folder.shm();
}

}  // namespace

bool is_lab(const std::string& folder) { return read_lab_file(folder).contains(kLabFormatKey); }

LabSettings read_lab_settings(const std::string& folder) {
  Properties stored = read_known_lab_file(folder);
  LabSettings settings{.ports = stored["ports"]};
  if (stored[kLabFormatKey] == kKraftLabFormat) read_quorum_settings(folder, stored, settings);
  if (std::ranges::count(timing_names(), stored["timing"]) > 0) settings.timing = stored["timing"];
  for (const auto& [key, value] : stored) {
    if (key.starts_with(kOverridePrefix))
      settings.overrides[key.substr(kOverridePrefix.size())] = value;
    if (key.starts_with(kFromFilePrefix))
      settings.from_file[key.substr(kFromFilePrefix.size())] = value;
  }
  return settings;
}

void write_lab_settings(const std::string& folder, const LabSettings& settings) {
  if (!is_lab(folder) && !is_vacant(folder)) {
    throw Refused(
        fmt::format("{} holds other files and is not a lab. Give --lab a new or an empty folder.",
                    printable(folder)));
  }
  require_own_folder(folder);
  if (::chmod(folder.c_str(), 0700) != 0) throw_system_error("make private", folder);
  Properties stored = {{kLabFormatKey, std::string(kLabFormat)},
                       {"timing", settings.timing},
                       {"ports", settings.ports}};
  if (settings.is_kraft()) {
    stored[kLabFormatKey] = kKraftLabFormat;
    stored.insert({{"mode", mode_name(settings.mode)},
                   {"controllers", to_string(settings.controllers)},
                   {"combined", settings.combined ? "true" : "false"},
                   {"cluster.id", settings.cluster_id},
                   {"first.controller", std::to_string(raw(settings.first_controller))}});
  }
  for (const auto& [key, value] : settings.overrides) {
    stored[std::string(kOverridePrefix) + key] = value;
  }
  for (const auto& [key, value] : settings.from_file) {
    stored[std::string(kFromFilePrefix) + key] = value;
  }
  replace_file(lab_file(folder), format_properties(stored));
}

void begin_deleting_lab(const std::string& folder) {
  (void)read_known_lab_file(folder);
  if (::rename(lab_file(folder).c_str(), deleted_lab_file(folder).c_str()) != 0) {
    throw_system_error("delete", folder);
  }
}

bool is_half_deleted(const std::string& folder) {
  if (!path_exists(deleted_lab_file(folder))) return false;
  require_own_folder(folder);
  return true;
}

void finish_deleting_lab(const std::string& folder) {
  // A command that had opened the lab may still add a file, so it can take more than one round.
  while (list_folder(folder).size() > 1) {
    for (const std::string& name : list_folder(folder)) {
      if (name != kDeletedLabFile) remove_tree(fmt::format("{}/{}", folder, name));
    }
  }
  remove_tree(deleted_lab_file(folder));
}

bool is_vacant(const std::string& folder) {
  return std::ranges::all_of(list_folder(folder), [](const std::string& name) {
    return name.starts_with(kLabFile) && is_draft(name);
  });
}

Lab::Lab(const std::string& path)
    : folder_{path},
      settings_(read_lab_settings(path)),
      controls_(shm_folder_made(folder_)),
      registry_(folder_.shm()),
      journal_(folder_, "ctl", controls_) {}

EventId Lab::record(Event event) {
  const JournalEntry entry = journal_.record(std::move(event));
  if (settings_.is_kraft()) io::SilenceFiles(controls_).follow(entry);
  return entry.id;
}

void Lab::refresh() {
  if (!controls_.faults().outage) {
    for (const shm::Expiry& expiry : registry_.expire_overdue()) journal_.record(expiry);
  }
  registry_.replay();
}

}  // namespace brokerlab::lab
