// ListOffsets: where a log starts, where it ends, or where a point in time falls.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr std::int64_t kLatestTimestamp = -1;
inline constexpr std::int64_t kEarliestTimestamp = -2;
inline constexpr std::int64_t kMaxTimestamp = -3;
inline constexpr BrokerId kDebuggingReplica{
    -2};  // May ask a follower, and sees past the high watermark.

struct ListOffsetsResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    std::int64_t timestamp = -1;
    Offset offset = kNoOffset;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.timestamp);
      wire.field(self.offset);
      if (wire.version() >= 4) wire.field(self.leader_epoch);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 2) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct ListOffsetsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kListOffsets, .version_min = 1, .version_max = 7, .version_flexible = 6};
  using Response = ListOffsetsResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch = kNoLeaderEpoch;
    std::int64_t timestamp = kLatestTimestamp;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      if (wire.version() >= 4) wire.field(self.current_leader_epoch);
      wire.field(self.timestamp);
    }
  };
  BrokerId replica_id = kNoBroker;
  Isolation isolation_level = Isolation::kReadUncommitted;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.replica_id);
    if (wire.version() >= 2) wire.field(self.isolation_level);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
