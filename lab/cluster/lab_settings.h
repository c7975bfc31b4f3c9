// The settings of a whole lab.
#pragma once
#include <string>

#include "brokerd/config/properties.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

// What `up` chose.
struct LabSettings {
  std::string timing = "class";
  std::string ports = "classic-if-free";  // Or "classic", or "auto".
  Properties overrides;                   // From --set, for every broker.

  // The timing profile, with the overrides on top.
  [[nodiscard]] Properties broker_settings() const;
  [[nodiscard]] TimeUnits units() const;
};

}  // namespace brokerlab::lab
