// What every message's declaration needs. A message lists its fields in wire order in `describe`;
// a field that a version lacks keeps its default.
#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/base/bytes.h"
#include "brokerd/base/ids.h"
#include "brokerd/base/uuid.h"
#include "brokerd/wire/api_key.h"
#include "brokerd/wire/error.h"
#include "shm/event_id.h"

namespace brokerlab::wire {

// Our own tagged field, far from Kafka's: the event that made a broker send this.
inline constexpr std::uint32_t kCauseTag = 10'000;
using Cause = std::optional<shm::EventId>;

inline constexpr std::int32_t kOperationsNotAsked = INT32_MIN;

// Kafka throws at any other level.
enum class Isolation : std::int8_t { kReadUncommitted = 0, kReadCommitted = 1 };
[[nodiscard]] inline bool is_known(Isolation level) {
  return level == Isolation::kReadUncommitted || level == Isolation::kReadCommitted;
}

// Most messages group their partitions by topic in just this way.
template <class Partition>
struct Topic {
  std::string name;
  std::vector<Partition> partitions;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.partitions);
  }
};

[[nodiscard]] inline std::set<TopicPartition> partitions_in(
    const std::vector<Topic<std::int32_t>>& topics) {
  std::set<TopicPartition> partitions;
  for (const auto& topic : topics) {
    for (const std::int32_t index : topic.partitions) partitions.insert({topic.name, index});
  }
  return partitions;
}

[[nodiscard]] inline std::vector<Topic<std::int32_t>> by_topic(
    const std::set<TopicPartition>& partitions) {
  std::vector<Topic<std::int32_t>> topics;
  for (const TopicPartition& id : partitions) {
    if (topics.empty() || topics.back().name != id.topic) topics.push_back({id.topic});
    topics.back().partitions.push_back(id.index);
  }
  return topics;
}

// The entry for a topic, added if it is not the last one. For building a message from partitions
// that come sorted by topic.
template <class Entry>
Entry& topic_entry(std::vector<Entry>& topics, const std::string& name) {
  if (topics.empty() || topics.back().name != name) topics.emplace_back().name = name;
  return topics.back();
}

}  // namespace brokerlab::wire
