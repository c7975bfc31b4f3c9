// Finds out when the lab did not run. Every broker writes the time into one shared file, once a
// second. A broker that finds an old time there knows that none of them ran since: the lab was
// down, or the machine was asleep. It adds that stretch to the file before it writes the new time.
//
// Whatever goes wrong here counts too much time off, which keeps records longer and deletes none.
// docs/formats.md has the layout.
#pragma once
#include <optional>
#include <string>

#include "brokerd/base/time_off.h"
#include "brokerd/io/lab_folder.h"
#include "shm/descriptor.h"

namespace brokerlab::io {

class TimeOffFile {
 public:
  // How often a broker must call `look`.
  static constexpr std::int64_t kLookIntervalMs = 1000;

  // Throws std::runtime_error if the file cannot be opened, or is of a later version.
  TimeOffFile(const LabFolder& lab, std::int64_t now_ms);

  // All the time off up to `now_ms`.
  const TimeOff& look(std::int64_t now_ms);

 private:
  [[nodiscard]] bool is_used_by_another_broker() const;
  void catch_up(std::int64_t ran_until_ms, std::int64_t now_ms, std::int64_t gap_min_ms);
  [[nodiscard]] std::optional<std::int64_t> read_last_seen() const;
  void read_new_lines();
  void apply(std::string_view line);
  void save(std::int64_t now_ms);

  std::string path_;
  Descriptor file_;
  TimeOff time_off_;
  std::int64_t read_to_;  // How much of the file is in `time_off_`.
  std::int64_t looked_at_ms_ = 0;
  std::string unsaved_;  // Lines that the file does not have yet, as when the disk is full.
};

}  // namespace brokerlab::io
