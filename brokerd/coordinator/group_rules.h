// The rules of the classic group protocol, as functions of a group's state. They change nothing.
// Kafka: GroupCoordinator and GroupMetadata.
#pragma once
#include <set>

#include "brokerd/base/time_off.h"
#include "brokerd/coordinator/group_metadata.h"
#include "brokerd/wire/group_admin.h"

namespace brokerlab {

// Kafka has no such limits. Beside each is the error for going beyond it.
inline constexpr std::size_t kGroupsPerBrokerMax = 10'000;      // POLICY_VIOLATION
inline constexpr std::size_t kGroupIdBytesMax = 1'000;          // INVALID_GROUP_ID
inline constexpr std::size_t kGroupMembersMax = 1'000;          // GROUP_MAX_SIZE_REACHED
inline constexpr std::size_t kGroupMetadataBytesMax = 8 << 20;  // GROUP_MAX_SIZE_REACHED
inline constexpr std::size_t kGroupProtocolsMax = 16;           // INCONSISTENT_GROUP_PROTOCOL

[[nodiscard]] std::string to_string(GroupState state);  // "PreparingRebalance"

// The partition of __consumer_offsets that holds a group. Its leader is the group's coordinator.
[[nodiscard]] std::int32_t offsets_partition_for(std::string_view group, std::int32_t partitions);

// The id under which a static member is in the group now.
[[nodiscard]] std::optional<std::string> holder_of(const GroupMetadata& group,
                                                   const std::optional<std::string>& instance_id);

// Each gives the error with which to refuse the request, or kNone.
[[nodiscard]] Error check_identity(const GroupMetadata& group, const std::string& member_id,
                                   const std::optional<std::string>& instance_id);
[[nodiscard]] Error check_claim(const GroupMetadata& group, const wire::MemberClaim& claim);
[[nodiscard]] Error check_join(const GroupMetadata& group, const wire::JoinGroupRequest& request,
                               std::size_t size_max);
[[nodiscard]] Error check_sync(const GroupMetadata& group, const wire::SyncGroupRequest& request);
[[nodiscard]] Error check_commit_in_transaction(const GroupMetadata& group,
                                                const wire::MemberClaim& claim);
[[nodiscard]] Error check_commit(const GroupMetadata& group, const wire::MemberClaim& claim);

// Whether a member that joins again has to wait for a new generation.
[[nodiscard]] bool rejoin_needs_rebalance(const GroupMetadata& group, const std::string& member_id,
                                          const GroupProtocols& protocols);
[[nodiscard]] bool have_all_joined(const GroupMetadata& group);
[[nodiscard]] Milliseconds rebalance_timeout_of(const GroupMetadata& group);
// Nothing while the member cannot be expected to send heartbeats.
[[nodiscard]] std::optional<Instant> session_deadline_of(const GroupMember& member);
// The group must have members.
[[nodiscard]] std::string vote_on_protocol(const GroupMetadata& group);
[[nodiscard]] Bytes metadata_for(const GroupMember& member, std::string_view protocol);

// None if the member is not a consumer, or its assignment is malformed.
[[nodiscard]] std::vector<TopicPartition> assigned_partitions(std::string_view protocol_type,
                                                              const Bytes& assignment);
// Nothing if the broker cannot tell, as when the members are not consumers.
[[nodiscard]] std::optional<std::set<std::string>> subscribed_topics(const GroupMetadata& group);
[[nodiscard]] std::vector<TopicPartition> expired_offsets(const GroupMetadata& group,
                                                          const CommittedOffsets& offsets,
                                                          Ages ages, std::int64_t retention_ms);

// What a member is told of the present generation, and what an operator is told.
[[nodiscard]] wire::JoinGroupResponse join_answer(const GroupMetadata& group,
                                                  const std::string& member_id);
[[nodiscard]] wire::DescribeGroupsResponse::Group describe_group(const GroupMetadata& group);

}  // namespace brokerlab
