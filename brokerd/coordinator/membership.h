// The members of one group, and the rebalances that change them. It applies the rules of
// group_rules.h. A rebalance has two rounds. Every member joins, and all are answered together with
// a new generation. Then every member syncs, and is answered once the leader's assignment is
// stored. Kafka: GroupCoordinator.
#pragma once
#include "brokerd/base/lifetime.h"
#include "brokerd/coordinator/group_home.h"
#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/group.h"

namespace brokerlab {

class Membership {
 public:
  // A newcomer cannot send heartbeats, so only this timeout can remove one that has given up.
  static constexpr Duration kNewMemberTimeout = std::chrono::minutes{5};

  struct Joiner {
    const wire::JoinGroupRequest& request;
    std::int16_t version = 0;
    std::string client_id;
    std::string client_host;
  };

  // `cause` is the event by which this broker came to have the group.
  Membership(GroupHome& home, GroupMetadata group, EventId cause);

  // Every reply is called exactly once, now or later.
  void join(const Joiner& joiner, JoinReply reply);
  void sync(const wire::SyncGroupRequest& request, SyncReply reply);
  [[nodiscard]] Error heartbeat(const wire::MemberClaim& claim);
  [[nodiscard]] Error leave(const wire::LeaveGroupRequest::Member& leaver);
  // A member's commit also counts as a heartbeat.
  [[nodiscard]] Error admit_commit(const wire::MemberClaim& claim);
  // Tells the members that are waiting for an answer to look for the new coordinator.
  void resign();

  [[nodiscard]] const GroupMetadata& group() const { return group_; }
  [[nodiscard]] EventId last_change() const { return last_change_; }

 private:
  // membership_joining.cpp: how a member joins.
  void invite(const Joiner& joiner, const JoinReply& reply);
  void add_member(const std::string& id, const Joiner& joiner, JoinReply reply);
  void rejoin(const Joiner& joiner, JoinReply reply);
  void replace_static_member(const std::string& old_id, const Joiner& joiner, JoinReply reply);
  void confirm_replacement(const std::string& old_id, const std::string& id, std::int16_t version);
  GroupMember& rename_member(const std::string& old_id, const std::string& id);
  [[nodiscard]] std::string new_member_id(const Joiner& joiner);

  // membership_rebalance.cpp: the two rounds.
  void prepare_rebalance(EventId cause, const std::string& reason,
                         std::optional<std::string> store_error = std::nullopt);
  void end_joining_if_all_are_in();
  void on_joining_timeout();
  void end_joining();
  void begin_generation();
  void store_assignment(const wire::SyncGroupRequest& from_leader);
  void answer_syncs(Error error);
  void on_syncing_timeout();

  // membership.cpp: how a member leaves, and the timeouts.
  void remove_member(const std::string& id);
  EventId expire(const std::string& id, const std::string& why);
  EventId drop(const std::string& id, const std::string& why);
  event::MemberRemoval remove_unasked(const std::string& id);
  EventId record_removal(EventDetails what, EventId cause, const std::string& id,
                         const std::string& why);
  void renew_session(GroupMember& member);
  void end_round_in(Duration span);
  void wake_by(Instant deadline);
  void on_wake();
  void enter(GroupState state);
  void store_group(std::function<void(Error)> done);
  EventId record(EventDetails what, EventId cause, std::string text);
  [[nodiscard]] event::GroupStatus status(const std::string& member_id = "") const;
  [[nodiscard]] PartitionOffsets commits_for_share_of(const GroupMember& member) const;
  [[nodiscard]] std::string name() const;  // "'billing'"

  GroupHome& home_;
  GroupMetadata group_;
  EventId last_change_;
  std::optional<Instant> round_ends_at_;  // Of joining while a rebalance is prepared, else syncing.
  // The first rebalance of an empty group waits for more members, so that it is not repeated for
  // each of them.
  struct InitialDelay {
    Duration extensions_left{};
    bool saw_newcomer = false;
  };
  std::optional<InitialDelay> initial_delay_;
  // One timer serves all deadlines. A heartbeat does not move it: it wakes, and finds nothing due.
  Timer timer_;
  Instant wakes_at_;
  Lifetime lifetime_;
};

// Each does nothing unless the member has such a request parked.
void answer_join(GroupMember& member, wire::JoinGroupResponse answer);
void answer_sync(GroupMember& member, wire::SyncGroupResponse answer);
void refuse_parked(GroupMember& member, Error error);

// For sentences: a member id with only the start of its UUID.
[[nodiscard]] std::string short_member_id(const std::string& id);

}  // namespace brokerlab
