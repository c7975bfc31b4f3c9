#include "lab/cluster/lab_settings.h"

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {

std::optional<std::string> LabSettings::override_of(const std::string& key) const {
  const auto without_unit = [](std::string_view name) {
    const std::size_t dot = name.rfind('.');
    const std::string_view unit = name.substr(dot + 1);
    return unit == "ms" || unit == "minutes" || unit == "hours" ? name.substr(0, dot) : name;
  };
  for (const auto& [name, value] : overrides) {
    if (without_unit(name) == without_unit(key)) return name;
  }
  return std::nullopt;
}

bool LabSettings::timing_decides(const std::string& key) const {
  return timing != kKafkaTiming && timing_settings(timing).contains(key);
}

Properties LabSettings::chosen() const {
  Properties settings = overrides;
  for (const auto& [key, value] : from_file) {
    if (!override_of(key) && !timing_decides(key)) settings[key] = value;
  }
  return settings;
}

Properties LabSettings::broker_settings() const {
  Properties settings = chosen();
  settings.merge(timing_settings(timing));
  return settings;
}

TimeUnits LabSettings::units() const {
  const Properties settings = broker_settings();
  const auto span = [&](const char* key) {
    return Milliseconds(integer_in(settings.at(key)).value_or(0));
  };
  return {io::grant_session(span(kSessionTimeoutKey), io::registry_tick(settings)).timeout,
          span(kLagLimitKey)};
}

}  // namespace brokerlab::lab
