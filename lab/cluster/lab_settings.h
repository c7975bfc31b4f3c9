// The settings of a whole lab.
#pragma once
#include <optional>
#include <string>

#include "brokerd/config/properties.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

inline constexpr const char* kKafkaTiming = "kafka";  // The profile that has Kafka's defaults.

// What `up` chose.
struct LabSettings {
  std::string timing = "class";
  std::string ports = "classic-if-free";  // Or "classic", or "auto".
  Properties overrides;                   // From --set, for every broker.
  Properties from_file;                   // From --config, for every broker.

  // The key in `overrides` that wins over a file's value of `key`. It may be in another unit.
  [[nodiscard]] std::optional<std::string> override_of(const std::string& key) const;
  // True for the timers that the timing profile shortens. A file cannot change those.
  [[nodiscard]] bool timing_decides(const std::string& key) const;
  // The overrides, and those of the file's settings over which nothing wins.
  [[nodiscard]] Properties chosen() const;
  // The timing profile, with the chosen settings on top.
  [[nodiscard]] Properties broker_settings() const;
  [[nodiscard]] TimeUnits units() const;
};

}  // namespace brokerlab::lab
