// `run --kafka`: the back end whose brokers are Apache Kafka's, and whose registry is ZooKeeper.
// It keeps an ordinary lab folder, so that the lab's own commands start, signal, write and audit.
// After each of them it makes the firewall and ZooKeeper agree with the fault table.
#pragma once
#include <memory>
#include <string>

#include "lab/cluster/backend.h"

namespace brokerlab::lab {

// For the throwaway lab of `context`, with the release in `kafka_folder`. From here on this
// process is in a network of its own.
[[nodiscard]] std::unique_ptr<Backend> make_kafka_cluster(Context& context,
                                                          const std::string& kafka_folder);

}  // namespace brokerlab::lab
