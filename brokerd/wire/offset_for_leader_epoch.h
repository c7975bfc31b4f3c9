// OffsetForLeaderEpoch: after a change of leader, a consumer asks where an epoch ends in the new
// leader's log, to learn whether records that it has read are gone.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct OffsetForLeaderEpochResponse {
  struct Partition {
    Error error = Error::kNone;
    std::int32_t index = 0;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    Offset end = kNoOffset;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.index);
      if (wire.version() >= 1) wire.field(self.leader_epoch);
      wire.field(self.end);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 2) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct OffsetForLeaderEpochRequest {
  static constexpr Api kApi{.key = ApiKey::kOffsetForLeaderEpoch,
                            .version_min = 0,
                            .version_max = 4,
                            .version_flexible = 4};
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch = kNoLeaderEpoch;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;  // The epoch whose end is wanted.
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      if (wire.version() >= 2) wire.field(self.current_leader_epoch);
      wire.field(self.leader_epoch);
    }
  };
  BrokerId replica_id = kNoBroker;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.replica_id);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
