// An open lab: its folder, its settings and its shared memory. An object belongs to one thread.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/config/properties.h"
#include "brokerd/io/journal_file.h"
#include "brokerd/io/lab_folder.h"
#include "lab/cluster/lab_settings.h"
#include "lab/cluster/metadata_log.h"
#include "lab/command/types.h"
#include "shm/controls.h"
#include "shm/registry.h"

namespace brokerlab::lab {

[[nodiscard]] bool is_lab(const std::string& folder);
// These two throw Refused: the first if the folder holds no lab that we can read, the second if it
// holds something else, which `down --purge` would later delete.
[[nodiscard]] LabSettings read_lab_settings(const std::string& folder);
void write_lab_settings(const std::string& folder, const LabSettings& settings);

// After this single step the folder is no longer a lab, and is marked as holding only the remains
// of one.
void begin_deleting_lab(const std::string& folder);
[[nodiscard]] bool is_half_deleted(const std::string& folder);
void finish_deleting_lab(const std::string& folder);  // The folder itself stays.
// True if the folder is empty, or holds only the files of an `up` that was killed before it had
// made a lab.
[[nodiscard]] bool is_vacant(const std::string& folder);

class Lab {
 public:
  // Throws Refused if the folder holds no lab.
  explicit Lab(const std::string& path);

  [[nodiscard]] const io::LabFolder& folder() const { return folder_; }
  [[nodiscard]] const LabSettings& settings() const { return settings_; }
  [[nodiscard]] shm::Controls& controls() { return controls_; }
  [[nodiscard]] shm::Registry& registry() { return registry_; }
  [[nodiscard]] MetadataLog& metadata_log() { return metadata_log_; }  // For KRaft mode.

  // Records in the journal what ctl is about to do.
  EventId record(Event event);
  // Replays the registry, and expires overdue sessions: with every broker dead, nobody else would.
  void refresh();

 private:
  io::LabFolder folder_;
  LabSettings settings_;
  shm::Controls controls_;
  shm::Registry registry_;
  io::JournalFile journal_;
  MetadataLog metadata_log_;
};

// A lab that is opened when it is first needed, since it may not exist yet.
class LabHandle {
 public:
  explicit LabHandle(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] Lab& open() { return lab_ ? *lab_ : lab_.emplace(folder_); }
  [[nodiscard]] bool is_open() const { return lab_.has_value(); }
  void close() { lab_.reset(); }

 private:
  std::string folder_;
  std::optional<Lab> lab_;
};

}  // namespace brokerlab::lab
