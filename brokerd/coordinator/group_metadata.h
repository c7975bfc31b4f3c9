// What a coordinator knows of one group. Kafka: GroupMetadata and MemberMetadata.
#pragma once
#include <functional>
#include <map>

#include "brokerd/base/time.h"
#include "brokerd/wire/group_member.h"
#include "brokerd/wire/join_group.h"

namespace brokerlab {

//          a member joins                     all have joined                  the leader assigns
//   Empty ---------------> PreparingRebalance ---------------> CompletingRebalance -----> Stable
//     ^------------------------'    ^-----------------------------------'-------------------'
//          nobody is left                 a member joins, changes, leaves or falls silent
//
// Kafka's fifth state, Dead, is a group that its coordinator no longer has.
enum class GroupState : std::int8_t { kEmpty, kPreparingRebalance, kCompletingRebalance, kStable };

using GroupProtocols = std::vector<wire::JoinGroupRequest::Protocol>;
using JoinReply = std::function<void(wire::JoinGroupResponse)>;
using SyncReply = std::function<void(wire::SyncGroupResponse)>;

struct GroupMember {
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string client_host;
  Milliseconds session_timeout{};
  Milliseconds rebalance_timeout{};
  GroupProtocols protocols;
  Bytes assignment;

  // The rest is not stored, so a new coordinator starts every session afresh.
  Instant expires_at;
  bool is_new = false;     // It has not been in a generation yet.
  bool owes_sync = false;  // It has not yet sent SyncGroup in this generation.
  JoinReply parked_join;
  SyncReply parked_sync;
};

struct GroupMetadata {
  std::string id;
  GroupState state = GroupState::kEmpty;
  std::optional<std::int64_t> state_since_ms;
  std::int32_t generation = 0;
  std::string protocol_type;  // Empty if the group only keeps offsets, and nobody ever joined.
  std::optional<std::string> protocol;
  std::string leader;  // The member that works out the assignment. The broker never does.
  std::map<std::string, GroupMember> members;
  std::map<std::string, Instant> invited;  // Ids given out and not yet used, and when they expire.
};

struct CommittedOffset {
  Offset offset = kNoOffset;
  LeaderEpoch leader_epoch = kNoLeaderEpoch;
  std::string metadata;
  std::int64_t commit_time_ms = 0;
  std::optional<std::int64_t> expire_time_ms;  // Only old clients choose their own.
};
using CommittedOffsets = std::map<TopicPartition, CommittedOffset>;

}  // namespace brokerlab
