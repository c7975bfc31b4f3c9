// The settings of a whole lab.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/config/cluster_mode.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/properties.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

inline constexpr const char* kKafkaTiming = "kafka";  // The profile that has Kafka's defaults.

inline constexpr const char* kControllerListener = "CONTROLLER";

[[nodiscard]] const std::vector<std::string>& mode_names();  // "zookeeper" and "kraft".
[[nodiscard]] const std::string& mode_name(ClusterMode mode);
[[nodiscard]] std::optional<ClusterMode> parse_mode(std::string_view name);

// What `up` chose.
struct LabSettings {
  std::string timing = "class";
  std::string ports = "classic-if-free";  // Or "classic", or "auto".
  Properties overrides;                   // From --set, for every node.
  Properties from_file;                   // From --config, for every node.

  ClusterMode mode = ClusterMode::kZooKeeper;
  // The other fields are only for KRaft mode. The first three never change.
  BrokerList controllers;                 // The voters of the quorum, in order of id.
  bool combined = false;                  // True if each controller is a broker too.
  std::string cluster_id;                 // Every folder is formatted with it.
  BrokerId first_controller = kNoBroker;  // In a new cluster, this voter stands at once.

  [[nodiscard]] bool is_kraft() const { return mode == ClusterMode::kKraft; }
  // Any id that is not a controller's is a broker's.
  [[nodiscard]] bool is_broker(BrokerId id) const { return combined || !contains(controllers, id); }
  [[nodiscard]] std::string name(BrokerId id) const;  // "broker 1" or "controller 101".
  // The settings that give a KRaft node its id and roles. A back end adds addresses and folders.
  [[nodiscard]] Properties identity_of(BrokerId id) const;
  [[nodiscard]] Properties timers() const;  // Those of the timing profile, in this mode.

  // The key in `overrides` that wins over a file's value of `key`. It may be in another unit.
  [[nodiscard]] std::optional<std::string> override_of(const std::string& key) const;
  // True for the timers that the timing profile shortens. A file cannot change those.
  [[nodiscard]] bool timing_decides(const std::string& key) const;
  // The overrides, and those of the file's settings over which nothing wins.
  [[nodiscard]] Properties chosen() const;
  // The timing profile, with the chosen settings on top. Controllers get them too.
  [[nodiscard]] Properties broker_settings() const;
  [[nodiscard]] Conflicts conflicts() const;  // Those that would keep a broker from starting.
  [[nodiscard]] TimeUnits units() const;
};

}  // namespace brokerlab::lab
