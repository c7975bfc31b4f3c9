// How a member joins a group: for the first time, again, or as a static member that has restarted.
#include <fmt/core.h>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/membership.h"

namespace brokerlab {
namespace {

constexpr std::int16_t kVersionWithInvitations = 4;
constexpr std::int16_t kVersionWithSkipAssignment = 9;
constexpr std::size_t kMemberNameBytesMax = 1000;  // What is longer is cut, to leave the UUID room.

void park_join(GroupMember& member, const Membership::Joiner& joiner, JoinReply reply) {
  const wire::JoinGroupRequest& request = joiner.request;
  member.session_timeout = Milliseconds{request.session_timeout_ms};
  member.rebalance_timeout =
      joiner.version == 0 ? member.session_timeout : Milliseconds{request.rebalance_timeout_ms};
  member.protocols.clear();
  for (const auto& [name, metadata] : request.protocols) {
    member.protocols.push_back({name, Bytes::copy_of(metadata.view())});  // Frees the frame.
  }
  // An earlier join came on a connection that the member has given up.
  answer_join(member, {.error = Error::kRebalanceInProgress, .member_id = request.member_id});
  member.parked_join = std::move(reply);
}

}  // namespace

void Membership::join(const Joiner& joiner, JoinReply reply) {
  const wire::JoinGroupRequest& request = joiner.request;
  const std::string& id = request.member_id;
  const Error error = check_join(group_, request, home_.config().size_max);
  if (error == Error::kGroupMaxSizeReached) {
    group_.invited.erase(id);
    if (group_.members.contains(id)) {
      prepare_rebalance(drop(id, "the group is full"), "it is too large");
    }
    reply({.error = error});
  } else if (error != Error::kNone) {
    reply({.error = error, .member_id = id});
  } else if (group_.members.contains(id)) {
    rejoin(joiner, std::move(reply));
  } else if (group_.invited.erase(id) > 0) {
    add_member(id, joiner, std::move(reply));
  } else if (const auto old_id = holder_of(group_, request.instance_id)) {
    replace_static_member(*old_id, joiner, std::move(reply));
  } else if (!request.instance_id && joiner.version >= kVersionWithInvitations) {
    invite(joiner, reply);
  } else {
    add_member(new_member_id(joiner), joiner, std::move(reply));
  }
  end_joining_if_all_are_in();
}

// A newcomer first gets its id, and joins with that. Otherwise each retry of a parked join would
// add one more member that is never heard of again.
void Membership::invite(const Joiner& joiner, const JoinReply& reply) {
  const std::string id = new_member_id(joiner);
  group_.invited[id] = home_.clock().now() + Milliseconds{joiner.request.session_timeout_ms};
  wake_by(group_.invited[id]);
  reply({.error = Error::kMemberIdRequired, .member_id = id});
}

void Membership::add_member(const std::string& id, const Joiner& joiner, JoinReply reply) {
  if (group_.members.empty()) {
    group_.protocol_type = joiner.request.protocol_type;
    group_.leader = id;
  }
  GroupMember& member = group_.members[id];
  member = {.instance_id = joiner.request.instance_id,
            .client_id = joiner.client_id,
            .client_host = joiner.client_host,
            .is_new = true};
  park_join(member, joiner, std::move(reply));
  renew_session(member);
  // As in Kafka, only a group's very first rebalance is delayed again and again.
  if (initial_delay_ && group_.generation == 0) initial_delay_->saw_newcomer = true;
  prepare_rebalance(record(event::MemberJoined{status(id)}, EventId::kNone,
                           fmt::format("Member {} joins group {}.", short_member_id(id), name())),
                    "a member has joined");
}

void Membership::rejoin(const Joiner& joiner, JoinReply reply) {
  const std::string& id = joiner.request.member_id;
  if (!rejoin_needs_rebalance(group_, id, joiner.request.protocols)) {
    return reply(join_answer(group_, id));
  }
  GroupMember& member = group_.members.at(id);
  const bool is_repeat = member.parked_join != nullptr;
  const bool is_answer = group_.state == GroupState::kPreparingRebalance;
  const bool has_changed = member.protocols != joiner.request.protocols;
  park_join(member, joiner, std::move(reply));
  if (is_answer && is_repeat) return;
  const EventId event =
      record(event::MemberRejoined{status(id)}, is_answer ? last_change_ : EventId::kNone,
             fmt::format("Member {} joins group {} again{}.", short_member_id(id), name(),
                         has_changed && !is_answer ? ", with a changed subscription" : ""));
  prepare_rebalance(event, fmt::format("member {} asks for it", short_member_id(id)));
}

// A static member that restarts within its session takes over its old assignment, and the other
// members notice nothing.
void Membership::replace_static_member(const std::string& old_id, const Joiner& joiner,
                                       JoinReply reply) {
  const std::string id = new_member_id(joiner);
  refuse_parked(group_.members.at(old_id), Error::kFencedInstanceId);
  GroupMember& member = rename_member(old_id, id);
  park_join(member, joiner, std::move(reply));
  const EventId event = record(event::MemberReplaced{status(id)}, EventId::kNone,
                               fmt::format("Static member {} takes the place of {} in group {}.",
                                           short_member_id(id), short_member_id(old_id), name()));
  if (group_.state == GroupState::kStable && vote_on_protocol(group_) == group_.protocol) {
    return confirm_replacement(old_id, id, joiner.version);
  }
  // The leader may be making an assignment that names the old id.
  prepare_rebalance(event, "a static member has come back changed, or in mid-rebalance");
}

// The new id must be stored before it is given out, or the next coordinator would fence it.
void Membership::confirm_replacement(const std::string& old_id, const std::string& id,
                                     std::int16_t version) {
  store_group([=, this, generation = group_.generation](Error error) {
    const bool is_overtaken = group_.state != GroupState::kStable ||
                              group_.generation != generation || !group_.members.contains(id);
    if (is_overtaken) return;
    if (error != Error::kNone) return answer_join(rename_member(id, old_id), {.error = error});
    wire::JoinGroupResponse answer = join_answer(group_, id);
    // A stable group takes no assignment, so a leader must not make one. An old client can only be
    // stopped by hiding from it that it leads.
    if (id == group_.leader && version >= kVersionWithSkipAssignment) {
      answer.skip_assignment = true;
    } else if (id == group_.leader) {
      answer.leader = old_id;
      answer.members.clear();
    }
    answer_join(group_.members.at(id), std::move(answer));
    renew_session(group_.members.at(id));
  });
}

GroupMember& Membership::rename_member(const std::string& old_id, const std::string& id) {
  auto entry = group_.members.extract(old_id);
  entry.key() = id;
  if (group_.leader == old_id) group_.leader = id;
  GroupMember& member = group_.members.insert(std::move(entry)).position->second;
  renew_session(member);
  return member;
}

std::string Membership::new_member_id(const Joiner& joiner) {
  std::string id =
      joiner.request.instance_id.value_or(joiner.client_id).substr(0, kMemberNameBytesMax);
  const Uuid random = home_.random_uuid();
  for (std::size_t at = 0; at < random.bytes.size(); ++at) {
    const bool begins_part = at == 0 || at == 4 || at == 6 || at == 8 || at == 10;
    id += fmt::format("{}{:02x}", begins_part ? "-" : "", random.bytes[at]);
  }
  return id;
}

}  // namespace brokerlab
