// JoinGroup: the first half of a rebalance. The answer waits until the other members have asked.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct JoinGroupResponse {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    Bytes metadata;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      if (wire.version() >= 5) wire.field(self.instance_id);
      wire.field(self.metadata);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::int32_t generation = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;  // Never null before version 7.
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;  // Only the group's leader is told.
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 2) wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.generation);
    if (wire.version() >= 7) wire.field(self.protocol_type);
    wire.field(self.protocol);
    wire.field(self.leader);
    if (wire.version() >= 9) wire.field(self.skip_assignment);
    wire.field(self.member_id);
    wire.field(self.members);
  }
};

struct JoinGroupRequest {
  static constexpr Api kApi{
      .key = ApiKey::kJoinGroup, .version_min = 0, .version_max = 9, .version_flexible = 6};
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;  // For consumers, a way to assign partitions, such as "range".
    Bytes metadata;
    bool operator==(const Protocol& other) const {
      return name == other.name && metadata.view() == other.metadata.view();
    }
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.metadata);
    }
  };
  std::string group;
  std::int32_t session_timeout_ms = 0;
  std::int32_t rebalance_timeout_ms = -1;
  std::string member_id;                   // Empty for a newcomer.
  std::optional<std::string> instance_id;  // Of a static member, which keeps it over restarts.
  std::string protocol_type;
  std::vector<Protocol> protocols;  // The most wanted first.
  std::optional<std::string> reason;
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.session_timeout_ms);
    if (wire.version() >= 1) wire.field(self.rebalance_timeout_ms);
    wire.field(self.member_id);
    if (wire.version() >= 5) wire.field(self.instance_id);
    wire.field(self.protocol_type);
    wire.field(self.protocols);
    if (wire.version() >= 8) wire.field(self.reason);
  }
};

}  // namespace brokerlab::wire
