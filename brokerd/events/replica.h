// The events of one broker's replica of a partition.
#pragma once
#include "brokerd/base/event.h"

namespace brokerlab::event {

// The broker has been told that it leads.
struct BecameLeader {
  static constexpr std::string_view kName = "became-leader";
  LeaderEpoch leader_epoch{};
  Offset log_end{};
  BrokerList isr;
  std::optional<LeaderEpoch> log_epoch;  // In which the last record of its log was written.
  static void describe(auto& facts, auto& self) {
    facts.field("leader_epoch", self.leader_epoch);
    facts.field("log_end", self.log_end);
    facts.field("isr", self.isr);
    facts.field("log_epoch", self.log_epoch);
  }
};

// The broker has been told which broker to follow.
struct BecameFollower {
  static constexpr std::string_view kName = "became-follower";
  BrokerId leader{};
  LeaderEpoch leader_epoch{};
  Offset log_end{};
  static void describe(auto& facts, auto& self) {
    facts.field("leader", self.leader);
    facts.field("leader_epoch", self.leader_epoch);
    facts.field("log_end", self.log_end);
  }
};

// The leader asks the controller to remove late followers from the ISR.
struct IsrShrinkProposed {
  static constexpr std::string_view kName = "isr-shrink-proposed";
  BrokerList late;
  Offset log_end{};
  BrokerList isr;  // As proposed.
  static void describe(auto& facts, auto& self) {
    facts.field("late", self.late);
    facts.field("log_end", self.log_end);
    facts.field("isr", self.isr);
  }
};

// The leader asks the controller to add a follower that has caught up.
struct IsrExpandProposed {
  static constexpr std::string_view kName = "isr-expand-proposed";
  BrokerList isr;  // As proposed.
  static void describe(auto& facts, auto& self) { facts.field("isr", self.isr); }
};

struct IsrChangeRefused {
  static constexpr std::string_view kName = "isr-change-refused";
  std::string error;  // Kafka's name for it.
  static void describe(auto& facts, auto& self) { facts.field("error", self.error); }
};

// A follower stops fetching, because its leader is in a newer leader epoch.
struct FollowerFenced {
  static constexpr std::string_view kName = "follower-fenced";
};

// A follower has removed records from the end of its log.
struct LogTruncated {
  static constexpr std::string_view kName = "log-truncated";
  Offset from{};               // The log end before.
  Offset to{};                 // The log end after.
  std::int64_t committed = 0;  // How many of those records were below its high watermark.
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
    facts.field("committed", self.committed);
  }
};

// A follower has emptied its log, because it was behind the start of the leader's log.
struct LogRestarted {
  static constexpr std::string_view kName = "log-restarted";
  Offset from{};  // The log end before.
  Offset to{};    // The log end after.
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
  }
};

// The start of a log has moved up.
struct RecordsDeleted {
  static constexpr std::string_view kName = "records-deleted";
  Offset from{};
  Offset to{};
  std::string rule;  // The setting or request that deleted them, or "leader".
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
    facts.field("rule", self.rule);
  }
};

// Compaction has deleted records between two offsets.
struct LogCompacted {
  static constexpr std::string_view kName = "log-compacted";
  Offset from{};
  Offset to{};
  std::int64_t records = 0;
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
    facts.field("records", self.records);
  }
};

// A replica has forgotten idempotent producers that had not written for a long time.
struct ProducersExpired {
  static constexpr std::string_view kName = "producers-expired";
  std::int64_t producers = 0;
  static void describe(auto& facts, auto& self) { facts.field("producers", self.producers); }
};

struct ReplicaDeleted {
  static constexpr std::string_view kName = "replica-deleted";
};

}  // namespace brokerlab::event
