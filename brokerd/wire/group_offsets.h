// OffsetCommit, OffsetFetch and OffsetDelete: how far a group has read. The versions that keep
// offsets in ZooKeeper are not served.
#pragma once
#include "brokerd/wire/group_member.h"

namespace brokerlab::wire {

struct PartitionOutcome {
  std::int32_t index = 0;
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) {
    wire.field(self.index);
    wire.field(self.error);
  }
};

struct OffsetCommitResponse {
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<PartitionOutcome>> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct OffsetCommitRequest {
  static constexpr Api kApi{
      .key = ApiKey::kOffsetCommit, .version_min = 1, .version_max = 9, .version_flexible = 8};
  using Response = OffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    Offset offset = kNoOffset;  // Of the next record to read.
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    std::int64_t commit_time_ms = -1;
    std::optional<std::string> metadata;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.offset);
      if (wire.version() >= 6) wire.field(self.leader_epoch);
      if (wire.version() == 1) wire.field(self.commit_time_ms);
      wire.field(self.metadata);
    }
  };
  std::string group;
  MemberClaim member;
  std::int64_t retention_ms = -1;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.member.generation);
    wire.field(self.member.id);
    if (wire.version() >= 7) wire.field(self.member.instance_id);
    if (wire.version() >= 2 && wire.version() <= 4) wire.field(self.retention_ms);
    wire.field(self.topics);
  }
};

struct OffsetFetchResponse {
  struct Partition {
    std::int32_t index = 0;
    Offset offset = kNoOffset;
    LeaderEpoch leader_epoch = kNoLeaderEpoch;
    std::optional<std::string> metadata = "";
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.offset);
      if (wire.version() >= 5) wire.field(self.leader_epoch);
      wire.field(self.metadata);
      wire.field(self.error);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<Partition>> topics;
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
    if (wire.version() >= 2) wire.field(self.error);
  }
};

struct OffsetFetchRequest {
  static constexpr Api kApi{
      .key = ApiKey::kOffsetFetch, .version_min = 1, .version_max = 7, .version_flexible = 6};
  using Response = OffsetFetchResponse;

  std::string group;
  std::optional<std::vector<Topic<std::int32_t>>> topics;  // Null asks for all.
  bool require_stable = false;  // Refuse an offset that an open transaction may change.
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.topics);
    if (wire.version() >= 7) wire.field(self.require_stable);
  }
};

struct OffsetDeleteResponse {
  Error error = Error::kNone;
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<PartitionOutcome>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct OffsetDeleteRequest {
  static constexpr Api kApi{.key = ApiKey::kOffsetDelete,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = INT16_MAX};
  using Response = OffsetDeleteResponse;

  struct Partition {
    std::int32_t index = 0;
    static void describe(auto& wire, auto& self) { wire.field(self.index); }
  };
  std::string group;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
