// The folder of a broker or a controller that ctl manages: its settings, its log and its data.
#pragma once
#include <cstdint>
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/config/properties.h"

namespace brokerlab::lab {

class BrokerFolder {
 public:
  BrokerFolder(const std::string& lab, BrokerId id) : id_(id), path_(lab + "/" + actor_name(id)) {}

  [[nodiscard]] std::string settings_file() const { return path_ + "/server.properties"; }
  [[nodiscard]] std::string log_file() const { return path_ + "/server.log"; }
  [[nodiscard]] std::string data() const { return path_ + "/data"; }

  [[nodiscard]] Properties read_settings() const;  // Empty if there is no such broker.
  void write_settings(const Properties& settings) const;

  // Does what `kafka-storage format` does, unless the log folder is formatted already.
  void format(const std::string& cluster_id) const;

  [[nodiscard]] std::int64_t starts() const;
  void count_start() const;

 private:
  BrokerId id_;
  std::string path_;
};

// In order of id. In KRaft mode, the controllers are among them.
[[nodiscard]] BrokerList brokers_with_folders(const std::string& lab);

// These two give a port in the `listeners` setting, or 0: that of a broker, and that of a
// controller. A combined node has both.
[[nodiscard]] std::int32_t listener_port(const Properties& settings);
[[nodiscard]] std::int32_t controller_port(const Properties& settings);

}  // namespace brokerlab::lab
