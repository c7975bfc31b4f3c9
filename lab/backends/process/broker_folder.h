// The folder of a broker that ctl manages: its settings, its log and its data.
#pragma once
#include <cstdint>
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/config/properties.h"

namespace brokerlab::lab {

class BrokerFolder {
 public:
  BrokerFolder(const std::string& lab, BrokerId id) : path_(lab + "/" + actor_name(id)) {}

  [[nodiscard]] std::string settings_file() const { return path_ + "/server.properties"; }
  [[nodiscard]] std::string log_file() const { return path_ + "/server.log"; }
  [[nodiscard]] std::string data() const { return path_ + "/data"; }

  [[nodiscard]] Properties read_settings() const;  // Empty if there is no such broker.
  void write_settings(const Properties& settings) const;

  [[nodiscard]] std::int64_t starts() const;
  void count_start() const;

 private:
  std::string path_;
};

// In order of id.
[[nodiscard]] BrokerList brokers_with_folders(const std::string& lab);

// The port in the `listeners` setting, or 0.
[[nodiscard]] std::int32_t listener_port(const Properties& settings);

}  // namespace brokerlab::lab
