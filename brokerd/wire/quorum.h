// What the requests of the metadata quorum share. Each names one partition, __cluster_metadata-0.
#pragma once
#include "brokerd/wire/fetch.h"

namespace brokerlab::wire {

inline constexpr const char* kMetadataTopic = "__cluster_metadata";
inline constexpr Uuid kMetadataTopicId{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};

// The metadata partition's entry, or null unless that is the only one. A topic of a newer Fetch has
// an id in place of its name.
template <class Message>
[[nodiscard]] const auto* metadata_partition_of(const Message& message) {
  const auto is_right = [](const auto& topic) {
    bool is_named = topic.name == kMetadataTopic;
    if constexpr (requires { topic.id; }) is_named = is_named || topic.id == kMetadataTopicId;
    return is_named && topic.partitions.size() == 1 && topic.partitions.front().index == 0;
  };
  const auto& topics = message.topics;
  return topics.size() == 1 && is_right(topics.front()) ? topics.front().partitions.data()
                                                        : nullptr;
}

struct QuorumEndpoint {
  BrokerId id = kNoBroker;
  std::string host;
  std::uint16_t port = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.id);
    wire.field(self.host);
    wire.field(self.port);
  }
};

struct QuorumListener {
  std::string name;
  std::string host;
  std::uint16_t port = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.host);
    wire.field(self.port);
  }
};

}  // namespace brokerlab::wire
