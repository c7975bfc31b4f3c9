// What a transactional producer asks of its two coordinators, after InitProducerId. It names each
// partition before it writes to it (AddPartitionsToTxn), it may commit a group's offsets
// (AddOffsetsToTxn, then TxnOffsetCommit), and it ends the transaction (EndTxn).
#pragma once
#include "brokerd/wire/group_offsets.h"

namespace brokerlab::wire {

// From these versions on, which only KRaft mode serves, a client uses the newer protocol: it names
// no partition beforehand, and each transaction has an epoch of its own.
inline constexpr std::int16_t kNewerProduceVersion = 12, kNewerEndTxnVersion = 5,
                              kNewerTxnOffsetCommitVersion = 5;

struct AddPartitionsToTxnResponse {
  struct Transaction {
    std::string transactional_id;
    std::vector<Topic<PartitionOutcome>> topics;
    static void describe(auto& wire, auto& self) {
      wire.field(self.transactional_id);
      wire.field(self.topics);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Transaction> transactions;        // For a broker.
  std::vector<Topic<PartitionOutcome>> topics;  // For a client.
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    if (wire.version() >= 4) wire.field(self.error);
    if (wire.version() >= 4) wire.field(self.transactions);
    if (wire.version() < 4) wire.field(self.topics);
  }
};

// Clients send the versions up to 3. A partition's leader sends the later ones.
struct AddPartitionsToTxnRequest {
  static constexpr Api kApi{.key = ApiKey::kAddPartitionsToTxn,
                            .version_min = 0,
                            .version_max = 5,
                            .version_flexible = 3};
  static constexpr std::int16_t kClientVersionMax = 3;
  using Response = AddPartitionsToTxnResponse;

  struct Transaction {
    std::string transactional_id;
    std::int64_t producer_id = -1;
    std::int16_t producer_epoch = -1;
    bool verify_only = false;  // It only asks whether the partitions are in the transaction.
    std::vector<Topic<std::int32_t>> topics;
    static void describe(auto& wire, auto& self) {
      wire.field(self.transactional_id);
      wire.field(self.producer_id);
      wire.field(self.producer_epoch);
      if (wire.version() >= 4) wire.field(self.verify_only);
      wire.field(self.topics);
    }
  };
  std::vector<Transaction> transactions;  // From a broker.
  Transaction of_client;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 4) wire.field(self.transactions);
    if (wire.version() < 4) Transaction::describe(wire, self.of_client);
  }
};

struct AddOffsetsToTxnResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
  }
};

struct AddOffsetsToTxnRequest {
  static constexpr Api kApi{
      .key = ApiKey::kAddOffsetsToTxn, .version_min = 0, .version_max = 4, .version_flexible = 3};
  using Response = AddOffsetsToTxnResponse;

  std::string transactional_id;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  std::string group;
  static void describe(auto& wire, auto& self) {
    wire.field(self.transactional_id);
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
    wire.field(self.group);
  }
};

struct TxnOffsetCommitResponse {
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<PartitionOutcome>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

// It goes to the group's coordinator.
struct TxnOffsetCommitRequest {
  static constexpr Api kApi{
      .key = ApiKey::kTxnOffsetCommit, .version_min = 0, .version_max = 4, .version_flexible = 3};
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    Offset offset = kNoOffset;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    std::optional<std::string> metadata;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.offset);
      if (wire.version() >= 2) wire.field(self.leader_epoch);
      wire.field(self.metadata);
    }
  };
  std::string transactional_id;
  std::string group;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  MemberClaim member;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.transactional_id);
    wire.field(self.group);
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
    if (wire.version() >= 3) wire.field(self.member.generation);
    if (wire.version() >= 3) wire.field(self.member.id);
    if (wire.version() >= 3) wire.field(self.member.instance_id);
    wire.field(self.topics);
  }
};

struct EndTxnResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::int64_t producer_id = -1;  // These two are for the next transaction.
  std::int16_t producer_epoch = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    if (wire.version() >= 5) wire.field(self.producer_id);
    if (wire.version() >= 5) wire.field(self.producer_epoch);
  }
};

struct EndTxnRequest {
  static constexpr Api kApi{
      .key = ApiKey::kEndTxn, .version_min = 0, .version_max = 4, .version_flexible = 3};
  using Response = EndTxnResponse;

  std::string transactional_id;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  bool commit = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.transactional_id);
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
    wire.field(self.commit);
  }
};

}  // namespace brokerlab::wire
