#include "lab/cluster/lab_settings.h"

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {

const std::vector<std::string>& mode_names() {
  static const std::vector<std::string> names = {"zookeeper", "kraft"};
  return names;
}

const std::string& mode_name(ClusterMode mode) { return mode_names().at(raw(mode)); }

std::optional<ClusterMode> parse_mode(std::string_view name) {
  for (const ClusterMode mode : {ClusterMode::kZooKeeper, ClusterMode::kKraft}) {
    if (mode_name(mode) == name) return mode;
  }
  return std::nullopt;
}

std::string LabSettings::name(BrokerId id) const {
  return (is_broker(id) ? "broker " : "controller ") + std::to_string(raw(id));
}

Properties LabSettings::identity_of(BrokerId id) const {
  if (!is_kraft()) return {};
  std::string roles = "broker";
  if (contains(controllers, id)) roles = combined ? "broker,controller" : "controller";
  const BrokerId first = first_controller != kNoBroker ? first_controller : controllers.at(0);
  return {{"process.roles", roles},
          {"node.id", std::to_string(raw(id))},
          {"controller.listener.names", kControllerListener},
          {"lab.quorum.first.leader", std::to_string(raw(first))}};
}

Properties LabSettings::timers() const { return timing_settings(timing, mode); }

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
  return timing != kKafkaTiming && timers().contains(key);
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
  settings.merge(timers());
  return settings;
}

Conflicts LabSettings::conflicts() const {
  Properties settings = broker_settings();
  if (is_kraft()) {
    // The lab gives each node valid values for these. Any valid ones will do here.
    settings.insert({{"process.roles", "broker"},
                     {"node.id", "1"},
                     {"controller.listener.names", kControllerListener},
                     {"controller.quorum.voters", "101@localhost:9093"}});
  }
  return conflicts_at_start(settings);
}

TimeUnits LabSettings::units() const {
  const Properties settings = broker_settings();
  const auto span = [&](const char* key) {
    return Milliseconds(integer_in(settings.at(key)).value_or(0));
  };
  if (is_kraft()) return {span(kKraftSessionKey), span(kLagLimitKey)};
  return {io::grant_session(span(kSessionTimeoutKey), io::registry_tick(settings)).timeout,
          span(kLagLimitKey)};
}

}  // namespace brokerlab::lab
