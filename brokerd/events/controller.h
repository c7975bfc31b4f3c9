// The events of the controller.
#pragma once
#include <array>

#include "brokerd/base/event.h"

namespace brokerlab::event {

// The facts of every event that changes a partition's leader, ISR or replicas. All but
// `previous_leader` give the state after the change.
struct PartitionChange {
  BrokerId leader{};  // kNoBroker if there is none.
  BrokerId previous_leader{};
  LeaderEpoch leader_epoch{};
  BrokerList isr;
  BrokerList replicas;
  static void describe(auto& facts, auto& self) {
    facts.field("leader", self.leader);
    facts.field("previous_leader", self.previous_leader);
    facts.field("leader_epoch", self.leader_epoch);
    facts.field("isr", self.isr);
    facts.field("replicas", self.replicas);
  }
};

// Why an election was held, and so by which rule.
enum class ElectionStrategy {
  kNew,
  kOffline,
  kUnclean,
  kPreferred,
  kControlledShutdown,
  kReassignment,
  kReachability,
  kEligible,   // Only KRaft has these two.
  kLastKnown,  // It is unclean too.
};
inline constexpr std::array<std::string_view, 9> kElectionStrategyNames = {
    "new",          "offline",      "unclean",  "preferred", "controlled-shutdown",
    "reassignment", "reachability", "eligible", "last-known"};

// Whether the winner may lack committed records.
[[nodiscard]] inline bool is_unclean(std::optional<ElectionStrategy> strategy) {
  return strategy == ElectionStrategy::kUnclean || strategy == ElectionStrategy::kLastKnown;
}

struct ControllerElected {
  static constexpr std::string_view kName = "controller-elected";
  ControllerEpoch controller_epoch{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
  }
};

struct ControllerResigned {
  static constexpr std::string_view kName = "controller-resigned";
  ControllerEpoch controller_epoch{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
  }
};

// A broker has ignored a request from a controller that has been replaced.
struct ControllerFenced {
  static constexpr std::string_view kName = "controller-fenced";
};

// The controller has noticed that a broker has registered.
struct BrokerJoined {
  static constexpr std::string_view kName = "broker-joined";
};

// The controller has noticed that a broker's registration is gone.
struct BrokerLeft {
  static constexpr std::string_view kName = "broker-left";
};

struct LeaderElected {
  static constexpr std::string_view kName = "leader-elected";
  std::optional<ElectionStrategy> strategy;  // None if a journal has one that we do not know.
  PartitionChange change;
  static void describe(auto& facts, auto& self) {
    facts.word("strategy", self.strategy, kElectionStrategyNames);
    facts.shared(self.change);
  }
};

// A dead or stopping broker leaves an ISR.
struct ReplicaOffline {
  static constexpr std::string_view kName = "replica-offline";
  PartitionChange change;
  static void describe(auto& facts, auto& self) { facts.shared(self.change); }
};

// The last member of an ISR has gone.
struct PartitionOffline {
  static constexpr std::string_view kName = "partition-offline";
  PartitionChange change;
  static void describe(auto& facts, auto& self) { facts.shared(self.change); }
};

// A live replica may not lead, because it is not in the ISR.
struct ElectionFailed {
  static constexpr std::string_view kName = "election-failed";
  BrokerList isr;
  static void describe(auto& facts, auto& self) { facts.field("isr", self.isr); }
};

// The controller has accepted a leader's proposal of a smaller ISR.
struct IsrShrunk {
  static constexpr std::string_view kName = "isr-shrunk";
  BrokerList previous_isr;
  PartitionChange change;
  static void describe(auto& facts, auto& self) {
    facts.field("previous_isr", self.previous_isr);
    facts.shared(self.change);
  }
};

// The controller has accepted a leader's proposal of a larger ISR.
struct IsrExpanded {
  static constexpr std::string_view kName = "isr-expanded";
  BrokerList previous_isr;
  PartitionChange change;
  static void describe(auto& facts, auto& self) {
    facts.field("previous_isr", self.previous_isr);
    facts.shared(self.change);
  }
};

// A registered broker does not answer the controller.
struct RequestUndelivered {
  static constexpr std::string_view kName = "request-undelivered";
  std::string request;  // The name of the API.
  static void describe(auto& facts, auto& self) { facts.field("request", self.request); }
};

struct ReassignmentStarted {
  static constexpr std::string_view kName = "reassignment-started";
  std::optional<PartitionChange> change;  // None if the partition has never had a leader.
  static void describe(auto& facts, auto& self) { facts.shared(self.change); }
};

struct ReassignmentFinished {
  static constexpr std::string_view kName = "reassignment-finished";
  std::optional<PartitionChange>
      change;  // None if a LeaderElected has the change, or there is no state.
  static void describe(auto& facts, auto& self) { facts.shared(self.change); }
};

struct TopicDeleting {
  static constexpr std::string_view kName = "topic-deleting";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

struct TopicDeleted {
  static constexpr std::string_view kName = "topic-deleted";
  std::string topic;
  static void describe(auto& facts, auto& self) { facts.field("topic", self.topic); }
};

// After a crash of the host, so that no leader epoch is used twice.
struct LeaderEpochRaised {
  static constexpr std::string_view kName = "leader-epoch-raised";
  PartitionChange change;
  static void describe(auto& facts, auto& self) { facts.shared(self.change); }
};

}  // namespace brokerlab::event
