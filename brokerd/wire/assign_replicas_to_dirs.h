// AssignReplicasToDirs: in KRaft mode a broker says in which log folder it keeps some replicas.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

template <class Partition>
struct ReplicasInDirectory {
  struct Topic {
    Uuid id;
    std::vector<Partition> partitions;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.partitions);
    }
  };
  Uuid id;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.id);
    wire.field(self.topics);
  }
};

struct AssignReplicasToDirsResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<ReplicasInDirectory<Partition>> directories;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.directories);
  }
};

struct AssignReplicasToDirsRequest {
  static constexpr Api kApi{.key = ApiKey::kAssignReplicasToDirs,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = AssignReplicasToDirsResponse;

  struct Partition {
    std::int32_t index = 0;
    static void describe(auto& wire, auto& self) { wire.field(self.index); }
  };
  BrokerId broker = kNoBroker;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  std::vector<ReplicasInDirectory<Partition>> directories;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.broker_epoch);
    wire.field(self.directories);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
