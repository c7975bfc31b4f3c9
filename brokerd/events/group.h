// The events of consumer groups, which their coordinator records.
#pragma once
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
  static void describe(auto& facts, auto& self) {
    facts.field("generation", self.generation);
    facts.field("members", self.members);
    facts.field("member", self.member);
    facts.shared(self.name);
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
  std::int64_t offsets = 0;
  GroupName name;
  static void describe(auto& facts, auto& self) {
    facts.field("generation", self.generation);
    facts.field("members", self.members);
    facts.field("offsets", self.offsets);
    facts.shared(self.name);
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

// A static member has restarted.
struct MemberReplaced : GroupStatus {
  static constexpr std::string_view kName = "member-replaced";
};

struct MemberLeft : GroupStatus {
  static constexpr std::string_view kName = "member-left";
};

// It has sent no heartbeat in time.
struct MemberExpired : GroupStatus {
  static constexpr std::string_view kName = "member-expired";
};

// It has held up a rebalance, or the group is full.
struct MemberDropped : GroupStatus {
  static constexpr std::string_view kName = "member-dropped";
};

struct RebalanceStarted : GroupStatus {
  static constexpr std::string_view kName = "rebalance-started";
};

struct GenerationStarted : GroupStatus {
  static constexpr std::string_view kName = "generation-started";
};

struct GroupStable : GroupStatus {
  static constexpr std::string_view kName = "group-stable";
};

struct GroupEmpty : GroupStatus {
  static constexpr std::string_view kName = "group-empty";
};

struct OffsetsDeleted {
  static constexpr std::string_view kName = "offsets-deleted";
  std::int64_t offsets = 0;  // How many.
  GroupName name;
  static void describe(auto& facts, auto& self) {
    facts.field("offsets", self.offsets);
    facts.shared(self.name);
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
