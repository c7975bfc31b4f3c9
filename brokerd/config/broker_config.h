// Who a broker is and where its things are, from its server.properties.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/config/listeners.h"
#include "brokerd/config/properties.h"

namespace brokerlab {

struct BrokerConfig {
  BrokerId id = kNoBroker;  // None if it is to come from the log folder, or be generated.
  std::optional<std::string> rack;
  Listeners listeners;  // Each has a host.
  std::string log_dir;
  std::string lab_dir;
  Properties properties;              // The keys that Kafka knows, with checked values.
  std::vector<std::string> warnings;  // About what is ignored, or done differently from Kafka.

  // The address that the lab shows and uses. If the cluster works, this machine can reach it.
  [[nodiscard]] const Endpoint& inter_broker_endpoint() const {
    return *find_listener(listeners.advertised, listeners.inter_broker);
  }
};

// False for a line that may be a piece of a password or a key, as after a missing backslash. No
// message may repeat any part of such a line.
[[nodiscard]] bool looks_like_setting(const PropertyLine& line);

// Throws std::runtime_error, naming the setting and what to write instead.
[[nodiscard]] BrokerConfig parse_broker_config(const Properties& properties);

}  // namespace brokerlab
