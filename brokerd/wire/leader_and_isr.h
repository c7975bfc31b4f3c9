// LeaderAndIsr: the controller tells a replica to lead or to follow. Only brokers send it, so it
// has one version.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct LeaderAndIsrResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
    }
  };
  struct Topic {
    Uuid id;
    std::vector<Partition> partitions;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.partitions);
    }
  };
  Error error = Error::kNone;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.topics);
  }
};

struct LeaderAndIsrRequest {
  static constexpr Api kApi{
      .key = ApiKey::kLeaderAndIsr, .version_min = 7, .version_max = 7, .version_flexible = 4};
  using Response = LeaderAndIsrResponse;

  struct Partition {
    std::int32_t index = 0;
    ControllerEpoch controller_epoch{0};
    BrokerId leader = kNoBroker;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    BrokerList isr;
    PartitionEpoch partition_epoch{0};
    BrokerList replicas;
    BrokerList adding;
    BrokerList removing;
    bool is_new = false;
    bool recovering = false;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.controller_epoch);
      wire.field(self.leader);
      wire.field(self.leader_epoch);
      wire.field(self.isr);
      wire.field(self.partition_epoch);
      wire.field(self.replicas);
      wire.field(self.adding);
      wire.field(self.removing);
      wire.field(self.is_new);
      wire.field(self.recovering);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  struct Topic {
    std::string name;
    Uuid id;
    std::vector<Partition> partitions;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.id);
      wire.field(self.partitions);
    }
  };
  struct Leader {
    BrokerId id = kNoBroker;
    std::string host;
    std::int32_t port = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.host);
      wire.field(self.port);
    }
  };
  BrokerId controller = kNoBroker;
  bool is_kraft_controller = false;
  ControllerEpoch controller_epoch{0};
  BrokerEpoch broker_epoch = kNoBrokerEpoch;  // The receiver's.
  std::int8_t type = 0;
  std::vector<Topic> topics;
  std::vector<Leader> live_leaders;
  static void describe(auto& wire, auto& self) {
    wire.field(self.controller);
    wire.field(self.is_kraft_controller);
    wire.field(self.controller_epoch);
    wire.field(self.broker_epoch);
    wire.field(self.type);
    wire.field(self.topics);
    wire.field(self.live_leaders);
  }
};

}  // namespace brokerlab::wire
