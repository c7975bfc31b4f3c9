// The throttle of a reassignment: a rate on the brokers, and on the topic two lists of the replicas
// that it applies to. These are ordinary settings, which the controller never takes away. With
// Kafka that is left to `kafka-reassign-partitions --verify`, and often forgotten. Here a
// background process does it, and gives back the values that the user had set before.
#pragma once
#include <string>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// The topics that have throttled replicas, although none of their partitions is moving.
[[nodiscard]] std::vector<std::string> idle_throttles(const Snapshot& cluster);

// The partition's present replicas are throttled as leaders, and its new ones as followers.
void set_throttle(Context& context, const TopicPartition& partition, const BrokerList& target,
                  std::int64_t bytes_per_second, Duration timeout);

// Returns false if the throttle must stay, because a partition of the topic is moving. A throttle
// that set_throttle did not set is left alone. Throws Refused.
bool lift_throttle(Context& context, const std::string& topic, Duration timeout);

// Starts the background task that calls lift_throttle until it succeeds. Each topic has its own.
void start_throttle_lifter(Context& context, const std::string& topic);
void stop_throttle_lifter(Context& context, const std::string& topic);
// Starts those tasks again in a lab that has been down. `down` and a reboot end the tasks, but
// leave the throttles.
void resume_throttle_lifters(Context& context);
[[nodiscard]] Output run_throttle_lifter(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
