// An open lab: its folder, its settings and its shared memory. An object belongs to one thread.
#pragma once
#include <string>
#include <string_view>

#include "brokerd/config/properties.h"
#include "brokerd/io/journal_file.h"
#include "brokerd/io/lab_folder.h"
#include "lab/command/types.h"
#include "shm/controls.h"
#include "shm/registry.h"

namespace brokerlab::lab {

// What `up` chose, as kept in lab.properties.
struct LabSettings {
  std::string timing = "class";
  std::string ports = "classic-if-free";  // Or "classic", or "auto".
  Properties overrides;                   // From --set, for every broker.

  // The timing profile, with the overrides on top.
  [[nodiscard]] Properties broker_settings() const;
  [[nodiscard]] TimeUnits units() const;
};

[[nodiscard]] bool is_lab(const std::string& folder);
// Both throw Refused: the first if the folder holds no lab that we can read, the second if it
// holds something else, which `down --purge` would later delete.
[[nodiscard]] LabSettings read_lab_settings(const std::string& folder);
void write_lab_settings(const std::string& folder, const LabSettings& settings);

// From this one step on, the folder is no lab, but is known to hold only the remains of one.
void begin_deleting_lab(const std::string& folder);
[[nodiscard]] bool is_half_deleted(const std::string& folder);
void finish_deleting_lab(const std::string& folder);  // The folder itself stays.
// It holds nothing, or what an `up` wrote that was killed before there was a lab.
[[nodiscard]] bool is_vacant(const std::string& folder);

class Lab {
 public:
  // Throws Refused if the folder holds no lab.
  explicit Lab(const std::string& path);

  [[nodiscard]] const io::LabFolder& folder() const { return folder_; }
  [[nodiscard]] const LabSettings& settings() const { return settings_; }
  [[nodiscard]] shm::Controls& controls() { return controls_; }
  [[nodiscard]] shm::Registry& registry() { return registry_; }

  [[nodiscard]] TimeUnits units() const { return settings_.units(); }
  [[nodiscard]] Duration duration(std::string_view text) const;  // Such as "2session".

  // Journals what ctl is about to do.
  EventId record(Event event);
  // Replays the registry, and expires overdue sessions: with every broker dead, nobody else would.
  void refresh();

 private:
  io::LabFolder folder_;
  LabSettings settings_;
  shm::Controls controls_;
  shm::Registry registry_;
  io::JournalFile journal_;
};

}  // namespace brokerlab::lab
