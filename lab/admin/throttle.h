// The throttle of a reassignment: a rate on the brokers, and on the topic two lists of the replicas
// that it holds for. These are ordinary settings, which the controller never takes away. With
// Kafka that is left to `kafka-reassign-partitions --verify`, and often forgotten. Here a
// background process does it.
#pragma once
#include <string>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

[[nodiscard]] bool is_throttled(const Snapshot& cluster, const TopicPartition& partition);
[[nodiscard]] bool has_throttle(const TopicStatus& topic);

// The partition's present replicas are throttled as leaders, and its new ones as followers.
void set_throttle(Context& context, const TopicPartition& partition, const BrokerList& target,
                  std::int64_t bytes_per_second, Duration timeout);

// False if it must stay, because a partition of the topic is moving. Throws Refused.
bool lift_throttle(Context& context, const std::string& topic, Duration timeout);

// The background process that calls lift_throttle until it works. Each topic has its own.
void start_throttle_lifter(Context& context, const std::string& topic, const Uuid& id);
void stop_throttle_lifter(Context& context, const Uuid& id);
[[nodiscard]] Output run_throttle_lifter(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
