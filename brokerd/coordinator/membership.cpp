#include "brokerd/coordinator/membership.h"

#include <fmt/core.h>

#include <utility>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/offsets_text.h"

namespace brokerlab {

void answer_join(GroupMember& member, wire::JoinGroupResponse answer) {
  if (member.parked_join) std::exchange(member.parked_join, nullptr)(std::move(answer));
}

void answer_sync(GroupMember& member, wire::SyncGroupResponse answer) {
  if (member.parked_sync) std::exchange(member.parked_sync, nullptr)(std::move(answer));
}

void refuse_parked(GroupMember& member, Error error) {
  answer_join(member, {.error = error});
  answer_sync(member, {.error = error});
}

std::string short_member_id(const std::string& id) {
  constexpr std::size_t kUuidTail = 28;
  return printable(id.size() > kUuidTail ? id.substr(0, id.size() - kUuidTail) : id);
}

// Members that were stored are taken to be alive, so a change of coordinator needs no rebalance.
Membership::Membership(GroupHome& home, GroupMetadata group, EventId cause)
    : home_(home), group_(std::move(group)), last_change_(cause), timer_(home.clock()) {
  for (auto& [id, member] : group_.members) renew_session(member);
  if (group_.members.size() > home.config().size_max) {
    prepare_rebalance(cause, "it has more members than group.max.size");
  }
}

// The answer to a heartbeat is the only way in which a member learns of a rebalance.
Error Membership::heartbeat(const wire::MemberClaim& claim) {
  if (const Error error = check_claim(group_, claim); error != Error::kNone) return error;
  renew_session(group_.members.at(claim.id));
  return group_.state == GroupState::kPreparingRebalance ? Error::kRebalanceInProgress
                                                         : Error::kNone;
}

Error Membership::admit_commit(const wire::MemberClaim& claim) {
  const Error error = check_commit(group_, claim);
  if (error == Error::kNone && group_.members.contains(claim.id)) {
    renew_session(group_.members.at(claim.id));
  }
  return error;
}

Error Membership::leave(const wire::LeaveGroupRequest::Member& leaver) {
  const std::string id =
      leaver.id.empty() ? holder_of(group_, leaver.instance_id).value_or("") : leaver.id;
  if (group_.invited.erase(id) == 0) {
    const Error error = check_identity(group_, id, leaver.instance_id);
    if (error != Error::kNone) return error;
    remove_member(id);
    constexpr std::size_t kReasonSizeMax = 255;
    std::optional<std::string> reason;
    if (leaver.reason && !leaver.reason->empty())
      reason = printable(leaver.reason->substr(0, kReasonSizeMax));
    prepare_rebalance(
        record(event::MemberLeft{status(id), reason}, EventId::kNone,
               fmt::format("Member {} leaves group {}.", short_member_id(id), name())),
        "a member has left");
  }
  end_joining_if_all_are_in();
  return Error::kNone;
}

void Membership::resign() {
  for (auto& [id, member] : group_.members) refuse_parked(member, Error::kNotCoordinator);
}

void Membership::remove_member(const std::string& id) {
  auto removed = group_.members.extract(id);
  if (group_.leader == removed.key()) {
    group_.leader = group_.members.empty() ? "" : group_.members.begin()->first;
  }
  refuse_parked(removed.mapped(), Error::kUnknownMemberId);
}

// The coordinator cannot know why a member is silent, so this event has no cause.
EventId Membership::expire(const std::string& id, const std::string& why) {
  return record_removal(event::MemberExpired{remove_unasked(id)}, EventId::kNone, id, why);
}

EventId Membership::drop(const std::string& id, const std::string& why) {
  return record_removal(event::MemberDropped{remove_unasked(id)}, last_change_, id, why);
}

event::MemberRemoval Membership::remove_unasked(const std::string& id) {
  const PartitionOffsets held = commits_for_share_of(group_.members.at(id));
  const Milliseconds session = group_.members.at(id).session_timeout;
  remove_member(id);
  return {status(id), format_offset_list(held), session.count()};
}

EventId Membership::record_removal(EventDetails what, EventId cause, const std::string& id,
                                   const std::string& why) {
  return record(std::move(what), cause,
                fmt::format("Group {} drops member {}: {}.", name(), short_member_id(id), why));
}

void Membership::renew_session(GroupMember& member) {
  member.expires_at =
      home_.clock().now() + (member.is_new ? kNewMemberTimeout : Duration{member.session_timeout});
  wake_by(member.expires_at);
}

void Membership::end_round_in(Duration span) {
  round_ends_at_ = home_.clock().now() + span;
  wake_by(*round_ends_at_);
}

void Membership::wake_by(Instant deadline) {
  if (timer_.running() && wakes_at_ <= deadline) return;
  wakes_at_ = deadline;
  timer_.start(std::max(deadline - home_.clock().now(), Duration::zero()), [this] { on_wake(); });
}

// A closed connection does not end a membership. Missing heartbeats do.
void Membership::on_wake() {
  const Instant now = home_.clock().now();
  std::erase_if(group_.invited, [&](const auto& entry) { return entry.second <= now; });
  std::vector<std::pair<std::string, std::string>> silent;
  for (const auto& [id, member] : group_.members) {
    if (session_deadline_of(member).value_or(Instant::max()) > now) continue;
    silent.emplace_back(id, member.is_new
                                ? "it has waited too long to join"
                                : fmt::format("no heartbeat for {:g} s (session.timeout.ms)",
                                              in_seconds(member.session_timeout)));
  }
  for (const auto& [id, why] : silent) {
    prepare_rebalance(expire(id, why), "a member's session has expired");
  }
  end_joining_if_all_are_in();
  if (round_ends_at_ && *round_ends_at_ <= now) {
    round_ends_at_.reset();
    group_.state == GroupState::kPreparingRebalance ? on_joining_timeout() : on_syncing_timeout();
  }

  if (round_ends_at_) wake_by(*round_ends_at_);
  for (const auto& [id, lapses_at] : group_.invited) wake_by(lapses_at);
  for (const auto& [id, member] : group_.members) {
    if (const auto deadline = session_deadline_of(member)) wake_by(*deadline);
  }
}

void Membership::enter(GroupState state) {
  group_.state = state;
  group_.state_since_ms = home_.clock().unix_time_ms();
}

void Membership::store_group(std::function<void(Error)> done) {
  home_.store({{group_key(group_.id), group_value(group_)}},
              lifetime_.guard([done = std::move(done)](Error of_write) {
                const Error error = as_coordinator_error(of_write);
                if (error == Error::kRequestTimedOut) return done(Error::kRebalanceInProgress);
                done(error == Error::kMessageTooLarge ? Error::kUnknownServerError : error);
              }));
}

EventId Membership::record(EventDetails what, EventId cause, std::string text) {
  return home_.record({.what = std::move(what), .cause = cause, .text = std::move(text)});
}

event::GroupStatus Membership::status(const std::string& member_id) const {
  event::GroupStatus status{.generation = group_.generation,
                            .members = std::ssize(group_.members),
                            .name = {printable(group_.id)}};
  if (!member_id.empty()) status.member = printable(member_id);
  if (group_.state != GroupState::kPreparingRebalance) return status;
  status.awaited = 0;
  for (const auto& [id, member] : group_.members) {
    if (!member.parked_join && ++*status.awaited == 1) status.first_awaited = printable(id);
  }
  return status;
}

PartitionOffsets Membership::commits_for_share_of(const GroupMember& member) const {
  PartitionOffsets commits;
  for (const TopicPartition& partition :
       assigned_partitions(group_.protocol_type, member.assignment)) {
    commits[partition] = home_.committed(group_.id, partition);
  }
  return commits;
}

std::string Membership::name() const { return "'" + printable(group_.id) + "'"; }

}  // namespace brokerlab
