// `run --kafka`: the back end whose nodes are Apache Kafka's: 3.9 with ZooKeeper, or 4.4.
// It keeps an ordinary lab folder, and starts, signals and audits as the process back end does.
// After each command it makes the firewall and ZooKeeper agree with the fault table.
#pragma once
#include <memory>
#include <string>

#include "lab/cluster/backend.h"

namespace brokerlab::lab {

[[nodiscard]] const Limits& kafka_limits();

// A new lab in `folder`, with the releases in `kafka_folder`. From here on this process is in a
// network of its own. With `on_registry`, the brokers get the lab's registry as their ZooKeeper.
[[nodiscard]] std::shared_ptr<Backend> make_kafka_lab(const std::string& folder,
                                                      const std::string& kafka_folder,
                                                      bool on_registry);
// A lab that another process runs, for its loads and tasks. They can look and be clients.
[[nodiscard]] std::shared_ptr<Backend> open_kafka_lab(const std::string& folder);

}  // namespace brokerlab::lab
