#include "brokerd/coordinator/group_rules.h"

#include <algorithm>

#include "brokerd/base/unicode.h"
#include "brokerd/wire/consumer_protocol.h"
#include "brokerd/wire/headers.h"

namespace brokerlab {
namespace {

using GroupProtocol = GroupProtocols::value_type;

bool all_members_know(const GroupMetadata& group, const std::string& protocol) {
  return std::ranges::all_of(group.members, [&](const auto& entry) {
    return std::ranges::count(entry.second.protocols, protocol, &GroupProtocol::name) > 0;
  });
}

bool speaks_with(const GroupMetadata& group, const wire::JoinGroupRequest& request) {
  if (request.protocol_type.empty() || request.protocols.size() > kGroupProtocolsMax) return false;
  if (group.state != GroupState::kEmpty && request.protocol_type != group.protocol_type) {
    return false;
  }
  return std::ranges::any_of(request.protocols, [&](const GroupProtocol& protocol) {
    return all_members_know(group, protocol.name);
  });
}

std::size_t bytes_in(const GroupProtocols& protocols) {
  std::size_t bytes = 0;
  for (const auto& [name, metadata] : protocols) bytes += name.size() + metadata.size();
  return bytes;
}

bool has_room(const GroupMetadata& group, const wire::JoinGroupRequest& request,
              std::size_t size_max) {
  const std::string joiner = holder_of(group, request.instance_id).value_or(request.member_id);
  std::size_t others = 0, others_joined = 0, bytes = bytes_in(request.protocols);
  for (const auto& [id, member] : group.members) {
    if (id == joiner) continue;
    ++others;
    others_joined += member.parked_join ? 1 : 0;
    bytes += bytes_in(member.protocols);
  }
  const std::size_t others_invited = group.invited.size() - group.invited.count(joiner);
  if (others + others_invited >= kGroupMembersMax || bytes > kGroupMetadataBytesMax) return false;
  // In a rebalance the places go to those who ask first, which is how a group that is too large
  // shrinks.
  if (group.state == GroupState::kPreparingRebalance) return others_joined < size_max;
  return group.members.contains(request.member_id) || group.members.size() < size_max;
}

}  // namespace

std::string to_string(GroupState state) {
  constexpr const char* kNames[] = {"Empty", "PreparingRebalance", "CompletingRebalance", "Stable"};
  return kNames[raw(state)];
}

std::int32_t offsets_partition_for(std::string_view group, std::int32_t partitions) {
  // Java's String.hashCode, which runs over UTF-16.
  std::uint32_t hash = 0;
  while (!group.empty()) {
    char32_t code = take_character(group).code.value_or(kReplacementCharacter);
    if (code > 0xffff) {
      hash = hash * 31 + 0xd800 + ((code - 0x10000) >> 10);
      code = 0xdc00 + (code & 0x3ff);
    }
    hash = hash * 31 + code;
  }
  const auto signed_hash = static_cast<std::int32_t>(hash);
  return signed_hash == INT32_MIN ? 0 : std::abs(signed_hash) % partitions;
}

std::optional<std::string> holder_of(const GroupMetadata& group,
                                     const std::optional<std::string>& instance_id) {
  if (!instance_id) return std::nullopt;
  for (const auto& [id, member] : group.members) {
    if (member.instance_id == instance_id) return id;
  }
  return std::nullopt;
}

// Of two processes with one instance id, the one that joined last wins.
Error check_identity(const GroupMetadata& group, const std::string& member_id,
                     const std::optional<std::string>& instance_id) {
  const auto member = group.members.find(member_id);
  if (member != group.members.end() &&
      (!instance_id || member->second.instance_id == instance_id)) {
    return Error::kNone;
  }
  return holder_of(group, instance_id) ? Error::kFencedInstanceId : Error::kUnknownMemberId;
}

Error check_claim(const GroupMetadata& group, const wire::MemberClaim& claim) {
  const Error error = check_identity(group, claim.id, claim.instance_id);
  if (error != Error::kNone) return error;
  return claim.generation == group.generation ? Error::kNone : Error::kIllegalGeneration;
}

Error check_join(const GroupMetadata& group, const wire::JoinGroupRequest& request,
                 std::size_t size_max) {
  if (!has_room(group, request, size_max)) return Error::kGroupMaxSizeReached;
  if (!speaks_with(group, request)) return Error::kInconsistentGroupProtocol;
  if (request.member_id.empty()) return Error::kNone;
  if (group.invited.contains(request.member_id) && !request.instance_id) return Error::kNone;
  return check_identity(group, request.member_id, request.instance_id);
}

Error check_sync(const GroupMetadata& group, const wire::SyncGroupRequest& request) {
  if (const Error error = check_claim(group, request.member); error != Error::kNone) return error;
  if ((request.protocol_type && request.protocol_type != group.protocol_type) ||
      (request.protocol && request.protocol != group.protocol)) {
    return Error::kInconsistentGroupProtocol;
  }
  return group.state == GroupState::kPreparingRebalance ? Error::kRebalanceInProgress
                                                        : Error::kNone;
}

// While a rebalance is being prepared, members may still commit: it is their last chance to save
// their progress on the partitions that they are about to lose.
Error check_commit(const GroupMetadata& group, const wire::MemberClaim& claim) {
  // An operator, or a consumer that picks its own partitions.
  if (claim.generation < 0 && group.state == GroupState::kEmpty) return Error::kNone;
  if (const Error error = check_claim(group, claim); error != Error::kNone) return error;
  return group.state == GroupState::kCompletingRebalance ? Error::kRebalanceInProgress
                                                         : Error::kNone;
}

// An older producer does not say for which member it commits, so the group cannot fence it.
Error check_commit_in_transaction(const GroupMetadata& group, const wire::MemberClaim& claim) {
  const bool names_nobody = claim.id.empty() && !claim.instance_id;
  if (claim.generation < 0 && (names_nobody || group.state == GroupState::kEmpty))
    return Error::kNone;
  return check_claim(group, claim);
}

// A member that asks the same again has probably lost the answer. But joining again is also how
// the leader of a stable group says that it wants to assign anew, as when a topic has grown.
bool rejoin_needs_rebalance(const GroupMetadata& group, const std::string& member_id,
                            const GroupProtocols& protocols) {
  if (group.state == GroupState::kPreparingRebalance) return true;
  if (group.members.at(member_id).protocols != protocols) return true;
  return group.state == GroupState::kStable && member_id == group.leader;
}

bool have_all_joined(const GroupMetadata& group) {
  return group.invited.empty() && std::ranges::all_of(group.members, [](const auto& entry) {
           return entry.second.parked_join != nullptr;
         });
}

Milliseconds rebalance_timeout_of(const GroupMetadata& group) {
  Milliseconds longest{0};
  for (const auto& [id, member] : group.members) {
    longest = std::max(longest, member.rebalance_timeout);
  }
  return longest;
}

// A parked request blocks its connection, and so the heartbeats behind it.
std::optional<Instant> session_deadline_of(const GroupMember& member) {
  if (!member.is_new && (member.parked_join || member.parked_sync)) return std::nullopt;
  return member.expires_at;
}

// Each member votes for its favourite among the protocols that all know. check_join ensures that
// there is one.
std::string vote_on_protocol(const GroupMetadata& group) {
  std::map<std::string, int> votes;
  for (const GroupProtocol& protocol : group.members.begin()->second.protocols) {
    if (all_members_know(group, protocol.name)) votes[protocol.name] = 0;
  }
  assert(!votes.empty());
  for (const auto& [id, member] : group.members) {
    const auto favourite = std::ranges::find_if(
        member.protocols, [&](const GroupProtocol& each) { return votes.contains(each.name); });
    ++votes[favourite->name];
  }
  return std::ranges::max_element(votes, {}, [](const auto& each) { return each.second; })->first;
}

Bytes metadata_for(const GroupMember& member, std::string_view protocol) {
  const auto found = std::ranges::find(member.protocols, protocol, &GroupProtocol::name);
  return found == member.protocols.end() ? Bytes{} : found->metadata;
}

std::vector<TopicPartition> assigned_partitions(std::string_view protocol_type,
                                                const Bytes& assignment) {
  if (protocol_type != wire::kConsumerProtocolType) return {};
  const auto share = wire::decode<wire::ConsumerAssignment>(wire::Reader(assignment, 0, false));
  if (!share) return {};
  const auto partitions = wire::partitions_in(share->topics);
  return {partitions.begin(), partitions.end()};
}

std::optional<std::set<std::string>> subscribed_topics(const GroupMetadata& group) {
  std::set<std::string> topics;
  for (const auto& [id, member] : group.members) {
    if (group.protocol_type != wire::kConsumerProtocolType || !group.protocol) return std::nullopt;
    const auto subscription = wire::decode<wire::ConsumerSubscription>(
        wire::Reader(metadata_for(member, *group.protocol), 0, false));
    if (!subscription) return std::nullopt;
    topics.insert(subscription->topics.begin(), subscription->topics.end());
  }
  return topics;
}

// An offset never expires while its topic is being read, however old the commit. For a group whose
// members have all gone, the time counts from when the last one went.
std::vector<TopicPartition> expired_offsets(const GroupMetadata& group,
                                            const CommittedOffsets& offsets, Ages ages,
                                            std::int64_t retention_ms) {
  const bool is_empty = group.state == GroupState::kEmpty;
  const auto subscribed = subscribed_topics(group);
  if (!subscribed || !(is_empty || group.state == GroupState::kStable)) return {};
  const bool was_left = is_empty && !group.protocol_type.empty() && group.state_since_ms;
  std::vector<TopicPartition> expired;
  for (const auto& [partition, committed] : offsets) {
    if (subscribed->contains(partition.topic)) continue;
    std::int64_t unused_since = was_left ? *group.state_since_ms : committed.commit_time_ms;
    std::int64_t lifetime_ms = retention_ms;
    if (committed.expire_time_ms) {  // An old client has asked for a lifetime of its own.
      unused_since = std::clamp<std::int64_t>(committed.commit_time_ms, 0, ages.now_ms);
      lifetime_ms = std::max(*committed.expire_time_ms, unused_since) - unused_since;
    }
    if (unused_since <= ages.timestamp_at_age(lifetime_ms)) expired.push_back(partition);
  }
  return expired;
}

wire::JoinGroupResponse join_answer(const GroupMetadata& group, const std::string& member_id) {
  wire::JoinGroupResponse answer{.generation = group.generation,
                                 .protocol_type = group.protocol_type,
                                 .protocol = group.protocol,
                                 .leader = group.leader,
                                 .member_id = member_id};
  if (member_id != group.leader) return answer;
  for (const auto& [id, member] : group.members) {
    answer.members.push_back({id, member.instance_id, metadata_for(member, *group.protocol)});
  }
  return answer;
}

// During a rebalance no member is shown with an assignment, though a member may still be reading
// its old one.
wire::DescribeGroupsResponse::Group describe_group(const GroupMetadata& group) {
  const bool is_stable = group.state == GroupState::kStable;
  wire::DescribeGroupsResponse::Group described{.id = group.id,
                                                .state = to_string(group.state),
                                                .protocol_type = group.protocol_type,
                                                .protocol = is_stable ? *group.protocol : ""};
  for (const auto& [id, member] : group.members) {
    described.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                                 is_stable ? metadata_for(member, *group.protocol) : Bytes{},
                                 is_stable ? member.assignment : Bytes{}});
  }
  return described;
}

}  // namespace brokerlab
