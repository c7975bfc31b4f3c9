// `brokerd FILE --format ID`, which does what Kafka's `kafka-storage.sh format` does.
#pragma once
#include <string>

#include "brokerd/config/broker_config.h"

namespace brokerlab::io {

// Writes the meta.properties of a KRaft node's log folder, and returns a sentence that says so. It
// never changes one that is there. Throws std::runtime_error, with the cause and the next step.
[[nodiscard]] std::string format_log_folder(const BrokerConfig& config,
                                            const std::string& cluster_id);

}  // namespace brokerlab::io
