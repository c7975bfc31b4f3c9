// The two rounds of a rebalance: joining, and then syncing.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/membership.h"

namespace brokerlab {
namespace {

std::vector<std::string> ids_where(const GroupMetadata& group, bool (*test)(const GroupMember&)) {
  std::vector<std::string> ids;
  for (const auto& [id, member] : group.members) {
    if (test(member)) ids.push_back(id);
  }
  return ids;
}

wire::SyncGroupResponse share_of(const GroupMetadata& group, const GroupMember& member) {
  return {.protocol_type = group.protocol_type,
          .protocol = group.protocol,
          .assignment = member.assignment};
}

}  // namespace

void Membership::prepare_rebalance(EventId cause, const std::string& reason,
                                   std::optional<std::string> store_error) {
  if (group_.state == GroupState::kPreparingRebalance) return;
  if (group_.state == GroupState::kCompletingRebalance) answer_syncs(Error::kRebalanceInProgress);
  const Duration timeout = rebalance_timeout_of(group_);
  if (group_.state == GroupState::kEmpty) {
    const Duration delay = home_.config().initial_rebalance_delay;
    initial_delay_ = InitialDelay{.extensions_left = timeout - delay};
    end_round_in(delay);
  } else {
    end_round_in(timeout);
  }
  enter(GroupState::kPreparingRebalance);
  last_change_ =
      record(event::RebalanceStarted{status(), timeout / Milliseconds{1}, std::move(store_error)},
             cause, fmt::format("Group {} rebalances: {}.", name(), reason));
}

void Membership::end_joining_if_all_are_in() {
  if (group_.state != GroupState::kPreparingRebalance || initial_delay_) return;
  if (have_all_joined(group_)) end_joining();
}

void Membership::on_joining_timeout() {
  if (initial_delay_ && initial_delay_->saw_newcomer &&
      initial_delay_->extensions_left > Duration::zero()) {
    const Duration more =
        std::min(home_.config().initial_rebalance_delay, initial_delay_->extensions_left);
    initial_delay_ = InitialDelay{.extensions_left = initial_delay_->extensions_left - more};
    return end_round_in(more);
  }
  initial_delay_.reset();
  end_joining();
}

// A static member that has not joined keeps its place, and is given an assignment, until its
// session ends.
void Membership::end_joining() {
  const auto is_late = [](const GroupMember& each) {
    return !each.parked_join && !each.instance_id;
  };
  for (const std::string& id : ids_where(group_, is_late)) {
    drop(id, "it has not joined the rebalance in time (max.poll.interval.ms)");
  }
  if (group_.members.empty()) return begin_generation();
  const auto joined =
      ids_where(group_, [](const GroupMember& each) { return each.parked_join != nullptr; });
  if (joined.empty()) {
    // Nobody could assign. The next join ends the round, unless the sessions end first.
    return end_round_in(std::max<Duration>(rebalance_timeout_of(group_), std::chrono::seconds{1}));
  }
  if (std::ranges::count(joined, group_.leader) == 0) group_.leader = joined.front();
  begin_generation();
}

void Membership::begin_generation() {
  ++group_.generation;
  if (group_.members.empty()) {
    round_ends_at_.reset();
    group_.protocol.reset();
    enter(GroupState::kEmpty);
    last_change_ = record(event::GroupEmpty{status()}, last_change_,
                          fmt::format("Group {} has no members in generation {}. It keeps its "
                                      "offsets.",
                                      name(), group_.generation));
    // If this fails, the next coordinator loads the old members, and their sessions expire.
    return store_group([](Error /*ignored*/) {});
  }
  group_.protocol = vote_on_protocol(group_);
  enter(GroupState::kCompletingRebalance);
  end_round_in(rebalance_timeout_of(group_));
  last_change_ = record(
      event::GenerationStarted{status(group_.leader)}, last_change_,
      fmt::format(
          "Group {} begins generation {} with {} member{}. Member {} is to assign, by '{}'.",
          name(), group_.generation, group_.members.size(), group_.members.size() == 1 ? "" : "s",
          short_member_id(group_.leader), printable(*group_.protocol)));
  for (auto& [id, member] : group_.members) {
    member.is_new = false;
    member.owes_sync = true;
    renew_session(member);
    answer_join(member, join_answer(group_, id));
  }
}

void Membership::sync(const wire::SyncGroupRequest& request, SyncReply reply) {
  if (const Error error = check_sync(group_, request); error != Error::kNone) {
    return reply({.error = error});
  }
  GroupMember& member = group_.members.at(request.member.id);
  member.owes_sync = false;
  if (group_.state == GroupState::kStable) {
    renew_session(member);
    return reply(share_of(group_, member));
  }
  // A leader that asks twice has its first assignment on the way to the log already.
  const bool is_repeat = member.parked_sync != nullptr;
  answer_sync(member, {.error = Error::kRebalanceInProgress});
  member.parked_sync = std::move(reply);
  if (request.member.id == group_.leader && !is_repeat) store_assignment(request);
}

// No member learns its assignment before the replicas have it, so the next coordinator knows it
// too.
void Membership::store_assignment(const wire::SyncGroupRequest& from_leader) {
  for (auto& [id, member] : group_.members) member.assignment = {};
  for (const auto& [id, assignment] : from_leader.shares) {
    const auto member = group_.members.find(id);
    if (member != group_.members.end())
      member->second.assignment = Bytes::copy_of(assignment.view());
  }
  store_group([this, generation = group_.generation](Error error) {
    if (group_.state != GroupState::kCompletingRebalance || group_.generation != generation) return;
    answer_syncs(error);
    if (error != Error::kNone) {
      return prepare_rebalance(last_change_,
                               "its assignment could not be stored (" + to_string(error) + ")",
                               to_string(error));
    }
    enter(GroupState::kStable);
    PartitionOffsets commits;
    for (const auto& [id, member] : group_.members) commits.merge(commits_for_share_of(member));
    last_change_ =
        record(event::GroupStable{status(), format_offset_list(commits)}, last_change_,
               fmt::format("Group {} is stable in generation {}: its assignment is stored.", name(),
                           generation));
  });
}

void Membership::answer_syncs(Error error) {
  for (auto& [id, member] : group_.members) {
    if (error != Error::kNone) member.assignment = {};
    if (!member.parked_sync) continue;
    renew_session(member);
    answer_sync(member, error == Error::kNone ? share_of(group_, member)
                                              : wire::SyncGroupResponse{.error = error});
  }
}

// A leader that sends heartbeats and no assignment would otherwise hold up the group for ever.
void Membership::on_syncing_timeout() {
  const auto late = ids_where(group_, [](const GroupMember& each) { return each.owes_sync; });
  for (const std::string& id : late) {
    prepare_rebalance(drop(id, "it has not asked for its share in time"),
                      "a member has not finished the last rebalance");
  }
  end_joining_if_all_are_in();
}

}  // namespace brokerlab
