// SyncGroup, Heartbeat and LeaveGroup: what a member sends once it has joined.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

// Who the sender believes that it is.
struct MemberClaim {
  std::int32_t generation = -1;
  std::string id;
  std::optional<std::string> instance_id;
};

struct SyncGroupResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  Bytes assignment;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.error);
    if (wire.version() >= 5) wire.field(self.protocol_type);
    if (wire.version() >= 5) wire.field(self.protocol);
    wire.field(self.assignment);
  }
};

struct SyncGroupRequest {
  static constexpr Api kApi{
      .key = ApiKey::kSyncGroup, .version_min = 0, .version_max = 5, .version_flexible = 4};
  using Response = SyncGroupResponse;

  struct Share {
    std::string member_id;
    Bytes assignment;
    static void describe(auto& wire, auto& self) {
      wire.field(self.member_id);
      wire.field(self.assignment);
    }
  };
  std::string group;
  MemberClaim member;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol;
  std::vector<Share> shares;  // Only the group's leader sends any.
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.member.generation);
    wire.field(self.member.id);
    if (wire.version() >= 3) wire.field(self.member.instance_id);
    if (wire.version() >= 5) wire.field(self.protocol_type);
    if (wire.version() >= 5) wire.field(self.protocol);
    wire.field(self.shares);
  }
};

struct HeartbeatResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.error);
  }
};

struct HeartbeatRequest {
  static constexpr Api kApi{
      .key = ApiKey::kHeartbeat, .version_min = 0, .version_max = 4, .version_flexible = 4};
  using Response = HeartbeatResponse;

  std::string group;
  MemberClaim member;
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    wire.field(self.member.generation);
    wire.field(self.member.id);
    if (wire.version() >= 3) wire.field(self.member.instance_id);
  }
};

struct LeaveGroupResponse {
  struct Member {
    std::string id;
    std::optional<std::string> instance_id;
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.instance_id);
      wire.field(self.error);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Member> members;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.error);
    if (wire.version() >= 3) wire.field(self.members);
  }
};

struct LeaveGroupRequest {
  static constexpr Api kApi{
      .key = ApiKey::kLeaveGroup, .version_min = 0, .version_max = 5, .version_flexible = 4};
  using Response = LeaveGroupResponse;

  struct Member {
    std::string id;  // An operator who removes a static member leaves it empty.
    std::optional<std::string> instance_id;
    std::optional<std::string> reason;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.instance_id);
      if (wire.version() >= 5) wire.field(self.reason);
    }
  };
  std::string group;
  std::string member_id;
  std::vector<Member> members;
  static void describe(auto& wire, auto& self) {
    wire.field(self.group);
    if (wire.version() <= 2) wire.field(self.member_id);
    if (wire.version() >= 3) wire.field(self.members);
  }
};

}  // namespace brokerlab::wire
