#include "lab/cluster/lab_settings.h"

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {

Properties LabSettings::broker_settings() const {
  Properties settings = overrides;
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
