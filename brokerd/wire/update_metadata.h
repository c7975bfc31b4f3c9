// UpdateMetadata: the controller tells every broker what to tell clients.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr BrokerId kLeaderDuringDelete{-2};

struct UpdateMetadataResponse {
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) { wire.field(self.error); }
};

struct UpdateMetadataRequest {
  static constexpr Api kApi{
      .key = ApiKey::kUpdateMetadata, .version_min = 8, .version_max = 8, .version_flexible = 6};
  using Response = UpdateMetadataResponse;

  struct Partition {
    std::int32_t index = 0;
    ControllerEpoch controller_epoch{0};
    BrokerId leader = kNoBroker;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    BrokerList isr;
    PartitionEpoch partition_epoch{0};
    BrokerList replicas;
    BrokerList offline_replicas;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.controller_epoch);
      wire.field(self.leader);
      wire.field(self.leader_epoch);
      wire.field(self.isr);
      wire.field(self.partition_epoch);
      wire.field(self.replicas);
      wire.field(self.offline_replicas);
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
  struct Listener {
    std::int32_t port = 0;
    std::string host;
    std::string name = "PLAINTEXT";
    std::int16_t security_protocol = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.port);
      wire.field(self.host);
      wire.field(self.name);
      wire.field(self.security_protocol);
    }
  };
  struct Broker {
    BrokerId id = kNoBroker;
    std::vector<Listener> listeners;
    std::optional<std::string> rack;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.listeners);
      wire.field(self.rack);
    }
  };
  BrokerId controller = kNoBroker;
  bool is_kraft_controller = false;
  ControllerEpoch controller_epoch{0};
  BrokerEpoch broker_epoch = kNoBrokerEpoch;  // The receiver's.
  std::vector<Topic> topics;
  std::vector<Broker> live_brokers;
  static void describe(auto& wire, auto& self) {
    wire.field(self.controller);
    wire.field(self.is_kraft_controller);
    wire.field(self.controller_epoch);
    wire.field(self.broker_epoch);
    wire.field(self.topics);
    wire.field(self.live_brokers);
  }
};

}  // namespace brokerlab::wire
