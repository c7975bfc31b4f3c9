// `run --kafka`: the back end whose brokers are Apache Kafka's, and whose registry is ZooKeeper.
// It keeps an ordinary lab folder, and starts, signals and audits as the process back end does.
// After each command it makes the firewall and ZooKeeper agree with the fault table.
#pragma once
#include <memory>
#include <string>

#include "lab/cluster/backend.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

[[nodiscard]] const Limits& kafka_limits();

// A new lab in `folder`, with the release in `kafka_folder`. From here on this process is in a
// network of its own.
[[nodiscard]] std::shared_ptr<Backend> make_kafka_lab(const std::string& folder,
                                                      const std::string& kafka_folder,
                                                      Console& console);
// A lab that another process runs, for its loads and tasks. They can look and be clients.
[[nodiscard]] std::shared_ptr<Backend> open_kafka_lab(const std::string& folder);

}  // namespace brokerlab::lab
