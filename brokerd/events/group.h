// The events of consumer groups, which their coordinator records. A fact that lists offsets has the
// form that coordinator/offsets_text.h gives.
#pragma once
#include <array>

#include "brokerd/base/event.h"

namespace brokerlab::event {

// The fact that every event about one group has.
struct GroupName {
  std::string group;
  static void describe(auto& facts, auto& self) { facts.field("group", self.group); }
};

// The facts of every event about a group's members or rebalances.
struct GroupStatus {
  std::int64_t generation = 0;
  std::int64_t members = 0;           // How many.
  std::optional<std::string> member;  // The member that the event is about, if any.
  GroupName name;
  // While a rebalance is prepared: how many members have not joined it yet, and the first of them.
  std::optional<std::int64_t> awaited;
  std::optional<std::string> first_awaited;
  static void describe(auto& facts, auto& self) {
    facts.field("generation", self.generation);
    facts.field("members", self.members);
    facts.field("member", self.member);
    facts.shared(self.name);
    facts.field("awaited", self.awaited);
    facts.field("first_awaited", self.first_awaited);
  }
};

// The facts of an event in which the coordinator removes a member that did not ask for that.
struct MemberRemoval : GroupStatus {
  // The group's commits for the partitions that the member held. Their next reader starts there.
  std::optional<std::string> committed;
  std::optional<std::int64_t> session_ms;  // The member's session.timeout.ms.
  static void describe(auto& facts, auto& self) {
    GroupStatus::describe(facts, self);
    facts.field("committed", self.committed);
    facts.field("session_ms", self.session_ms);
  }
};

struct GroupCreated {
  static constexpr std::string_view kName = "group-created";
  GroupName name;
  static void describe(auto& facts, auto& self) { facts.shared(self.name); }
};

// A new coordinator has read the group from __consumer_offsets.
struct GroupLoaded {
  static constexpr std::string_view kName = "group-loaded";
  std::int64_t generation = 0;
  std::int64_t members = 0;
  std::int64_t offsets = 0;  // How many.
  GroupName name;
  std::optional<std::string> committed;  // Those offsets.
  static void describe(auto& facts, auto& self) {
    facts.field("generation", self.generation);
    facts.field("members", self.members);
    facts.field("offsets", self.offsets);
    facts.shared(self.name);
    facts.field("committed", self.committed);
  }
};

// The broker no longer leads the group's partition of __consumer_offsets.
struct GroupUnloaded {
  static constexpr std::string_view kName = "group-unloaded";
  GroupName name;
  static void describe(auto& facts, auto& self) { facts.shared(self.name); }
};

struct MemberJoined : GroupStatus {
  static constexpr std::string_view kName = "member-joined";
};

// A member asks to be in the next generation. In a stable group, that starts a rebalance.
struct MemberRejoined : GroupStatus {
  static constexpr std::string_view kName = "member-rejoined";
};

// A static member has restarted.
struct MemberReplaced : GroupStatus {
  static constexpr std::string_view kName = "member-replaced";
};

struct MemberLeft : GroupStatus {
  static constexpr std::string_view kName = "member-left";
  std::optional<std::string> reason;  // In the client's words, if it gave one.
  static void describe(auto& facts, auto& self) {
    GroupStatus::describe(facts, self);
    facts.field("reason", self.reason);
  }
};

// It has sent no heartbeat in time.
struct MemberExpired : MemberRemoval {
  static constexpr std::string_view kName = "member-expired";
};

// It has held up a rebalance, or the group is full.
struct MemberDropped : MemberRemoval {
  static constexpr std::string_view kName = "member-dropped";
};

struct RebalanceStarted : GroupStatus {
  static constexpr std::string_view kName = "rebalance-started";
  std::optional<std::int64_t> timeout_ms;  // How long it may wait for members to join.
  std::optional<std::string> error;        // Set if the last assignment could not be stored.
  static void describe(auto& facts, auto& self) {
    GroupStatus::describe(facts, self);
    facts.field("timeout_ms", self.timeout_ms);
    facts.field("error", self.error);
  }
};

struct GenerationStarted : GroupStatus {
  static constexpr std::string_view kName = "generation-started";
};

struct GroupStable : GroupStatus {
  static constexpr std::string_view kName = "group-stable";
  // The group's commits for the partitions that it has assigned. Their readers start there.
  std::optional<std::string> committed;
  static void describe(auto& facts, auto& self) {
    GroupStatus::describe(facts, self);
    facts.field("committed", self.committed);
  }
};

struct GroupEmpty : GroupStatus {
  static constexpr std::string_view kName = "group-empty";
};

// A commit was refused, or could not be stored. Repeats are recorded only after a success.
struct CommitFailed {
  static constexpr std::string_view kName = "commit-failed";
  std::string error;
  std::string offered;                // The offsets in the commit.
  std::string committed;              // The group's commits for the same partitions.
  std::optional<std::string> member;  // Nothing if the client is not a member.
  GroupName name;
  static void describe(auto& facts, auto& self) {
    facts.field("error", self.error);
    facts.field("offered", self.offered);
    facts.field("committed", self.committed);
    facts.field("member", self.member);
    facts.shared(self.name);
  }
};

// A commit has lowered the group's offsets.
struct OffsetsRewound {
  static constexpr std::string_view kName = "offsets-rewound";
  std::string previous;
  std::string committed;
  std::optional<std::string> member;  // Nothing if the client is not a member.
  GroupName name;
  static void describe(auto& facts, auto& self) {
    facts.field("previous", self.previous);
    facts.field("committed", self.committed);
    facts.field("member", self.member);
    facts.shared(self.name);
  }
};

struct OffsetsDeleted {
  static constexpr std::string_view kName = "offsets-deleted";
  enum class Reason : std::int8_t { kExpired, kTopicDeleted, kRequested };
  static constexpr std::array<std::string_view, 3> kReasons{"expired", "topic-deleted",
                                                            "requested"};
  std::int64_t offsets = 0;  // How many.
  GroupName name;
  std::optional<Reason> reason;
  std::optional<std::string> previous;  // The commits that were deleted.
  static void describe(auto& facts, auto& self) {
    facts.field("offsets", self.offsets);
    facts.shared(self.name);
    facts.word("reason", self.reason, kReasons);
    facts.field("previous", self.previous);
  }
};

struct GroupDeleted {
  static constexpr std::string_view kName = "group-deleted";
  GroupName name;
  static void describe(auto& facts, auto& self) { facts.shared(self.name); }
};

// A broker asks for __consumer_offsets to be created.
struct OffsetsTopicNeeded {
  static constexpr std::string_view kName = "offsets-topic-needed";
};

// __consumer_offsets cannot be created, so no group can work.
struct OffsetsTopicRefused {
  static constexpr std::string_view kName = "offsets-topic-refused";
};

}  // namespace brokerlab::event
