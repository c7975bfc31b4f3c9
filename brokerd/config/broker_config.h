// Who a broker is and where its things are, from its server.properties.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/config/properties.h"

namespace brokerlab {

struct BrokerConfig {
  BrokerId id = kNoBroker;  // None if it is to come from the log folder, or be generated.
  std::optional<std::string> rack;
  Endpoint listener;
  Endpoint advertised;
  std::string log_dir;
  std::string lab_dir;
  Properties properties;              // The whole file, checked.
  std::vector<std::string> warnings;  // About keys that have no effect.
};

// Throws std::runtime_error, naming the setting and what to write instead.
[[nodiscard]] BrokerConfig parse_broker_config(const Properties& properties);

}  // namespace brokerlab
