// AlterPartition: a leader proposes a new ISR to the controller.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct AlterPartitionResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    BrokerId leader{0};
    LeaderEpoch leader_epoch{0};
    BrokerList isr;
    bool recovering = false;
    PartitionEpoch partition_epoch{0};
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.leader);
      wire.field(self.leader_epoch);
      wire.field(self.isr);
      wire.field(self.recovering);
      wire.field(self.partition_epoch);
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
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.topics);
  }
};

struct AlterPartitionRequest {
  static constexpr Api kApi{
      .key = ApiKey::kAlterPartition, .version_min = 2, .version_max = 3, .version_flexible = 0};
  using Response = AlterPartitionResponse;

  struct Member {
    BrokerId broker = kNoBroker;
    BrokerEpoch epoch = kNoBrokerEpoch;  // That of the process that the leader saw catch up.
    static void describe(auto& wire, auto& self) {
      wire.field(self.broker);
      wire.field(self.epoch);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    BrokerList isr;
    bool recovering = false;
    PartitionEpoch partition_epoch{0};
    Cause cause;
    std::vector<Member> isr_with_epochs;  // From version 3 on, it is sent in place of `isr`.

    [[nodiscard]] BrokerList members() const {
      BrokerList all = isr;
      for (const Member& member : isr_with_epochs) all.push_back(member.broker);
      return all;
    }
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.leader_epoch);
      if (wire.version() < 3) wire.field(self.isr);
      if (wire.version() >= 3) wire.field(self.isr_with_epochs);
      wire.field(self.recovering);
      wire.field(self.partition_epoch);
      wire.tagged(kCauseTag, self.cause);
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
  BrokerId broker = kNoBroker;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.broker_epoch);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
