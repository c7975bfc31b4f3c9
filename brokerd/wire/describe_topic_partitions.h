// DescribeTopicPartitions: topics page by page, with their eligible leader replicas. Only KRaft has
// it.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct PartitionCursor {
  std::string topic;
  std::int32_t index = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topic);
    wire.field(self.index);
  }
};

// A struct that may be null comes after one of these.
enum class Presence : std::int8_t { kNull = -1, kPresent = 1 };

struct DescribeTopicPartitionsResponse {
  struct Partition {
    Error error = Error::kNone;
    std::int32_t index = 0;
    BrokerId leader = kNoBroker;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    BrokerList replicas;
    BrokerList isr;
    BrokerList elr;
    BrokerList last_known_elr;
    BrokerList offline_replicas;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.index);
      wire.field(self.leader);
      wire.field(self.leader_epoch);
      wire.field(self.replicas);
      wire.field(self.isr);
      wire.field(self.elr);
      wire.field(self.last_known_elr);
      wire.field(self.offline_replicas);
    }
  };
  struct Topic {
    Error error = Error::kNone;
    std::optional<std::string> name;
    Uuid id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = kOperationsNotAsked;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.name);
      wire.field(self.id);
      wire.field(self.is_internal);
      wire.field(self.partitions);
      wire.field(self.authorized_operations);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  Presence has_next = Presence::kNull;
  PartitionCursor next;  // Where the next page begins.
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
    wire.field(self.has_next);
    if (raw(self.has_next) >= 0) wire.field(self.next);
  }
};

struct DescribeTopicPartitionsRequest {
  static constexpr Api kApi{.key = ApiKey::kDescribeTopicPartitions,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = DescribeTopicPartitionsResponse;

  struct Topic {
    std::string name;
    static void describe(auto& wire, auto& self) { wire.field(self.name); }
  };
  std::vector<Topic> topics;  // None stands for all.
  std::int32_t partitions_max = 2000;
  Presence has_cursor = Presence::kNull;
  PartitionCursor cursor;  // Where this page begins.
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    wire.field(self.partitions_max);
    wire.field(self.has_cursor);
    if (raw(self.has_cursor) >= 0) wire.field(self.cursor);
  }
};

}  // namespace brokerlab::wire
