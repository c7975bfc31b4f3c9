// From a server.properties file to a broker that knows who it is.
#pragma once
#include <string>

#include "brokerd/config/broker_config.h"

namespace brokerlab::io {

// `overrides` replace the file's values. Folders are made absolute, and port 0 becomes a free port.
// Throws std::runtime_error.
[[nodiscard]] BrokerConfig load_config_file(const std::string& path, const Properties& overrides);

// For a broker with no broker.id: the id in its log folder, or else a new one from the registry.
[[nodiscard]] BrokerId recall_or_generate_id(const BrokerConfig& config);

}  // namespace brokerlab::io
