// StopReplica: the controller tells a replica to stop copying, and perhaps to delete its log.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr LeaderEpoch kEpochDuringDelete{-2};

struct StopReplicaResponse {
  struct Partition {
    std::string topic;
    std::int32_t index = 0;
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.topic);
      wire.field(self.index);
      wire.field(self.error);
    }
  };
  Error error = Error::kNone;
  std::vector<Partition> partitions;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.partitions);
  }
};

struct StopReplicaRequest {
  static constexpr Api kApi{
      .key = ApiKey::kStopReplica, .version_min = 4, .version_max = 4, .version_flexible = 2};
  using Response = StopReplicaResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    bool delete_log = false;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.leader_epoch);
      wire.field(self.delete_log);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  BrokerId controller = kNoBroker;
  bool is_kraft_controller = false;
  ControllerEpoch controller_epoch{0};
  BrokerEpoch broker_epoch = kNoBrokerEpoch;  // The receiver's.
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.controller);
    wire.field(self.is_kraft_controller);
    wire.field(self.controller_epoch);
    wire.field(self.broker_epoch);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
