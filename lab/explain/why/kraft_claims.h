// All that `why` can say only of a cluster in KRaft mode, as data. See claims.h.
#pragma once
#include <optional>
#include <string>
#include <variant>

#include "brokerd/base/event.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab::claim {

// What stands between a node and the controllers.
struct CutFromControllers {
  BrokerId node;
  BrokerList controllers;
};
struct ControllersOutOfReach {};

// The quorum.
struct NoActiveController {};
// It is the active controller, but it does not run, or no majority can fetch from it.
struct CannotCommit {
  BrokerId controller;
};
struct VotersRunning {
  std::int64_t running;
  std::int64_t voters;
};
struct CanElect {};
struct NoMajorityConnected {};
// It can connect to a majority, but no majority can connect to it.
struct DeafVoter {
  BrokerId controller;
};
struct ActiveController {
  BrokerId controller;
  ControllerEpoch epoch;
};
struct Standby {
  BrokerId controller;
  BrokerId leader;  // It is kNoBroker unless it is a follower.
  ControllerEpoch epoch;
};
struct Uncommitted {
  BrokerId controller;
  Offset from;
  Offset to;
};
struct MetadataLost {};
struct TopicForgotten {
  std::string topic;
};
// The metadata log of this voter was erased, and the voter then took part in that election.
struct VotedAfterErasure {
  BrokerId controller;
  ControllerEpoch epoch;
};

// A broker.
struct WaitsToRegister {
  BrokerId broker;
};
struct RefusedRegistration {
  BrokerId broker;
  std::string error;
};
struct OldSessionEnds {
  BrokerId broker;
  Duration left;
};
struct Fenced {
  BrokerId broker;
};
struct NotYetFenced {
  BrokerId broker;
};
struct Stopping {
  BrokerId broker;
};
struct BehindOnMetadata {
  BrokerId broker;
};

// A partition with no leader.
struct EligibleAre {
  TopicPartition partition;
  BrokerList elr;  // The ISR is empty, and this may be too.
};
struct LastLeaderIs {
  TopicPartition partition;
  BrokerId broker;
};
struct ErasedSinceItLed {
  BrokerId broker;
  Instant after;
  bool by_power_cut;
};
struct ElectedAsLastLeader {
  BrokerId broker;
  TopicPartition partition;
  LeaderEpoch epoch;
};

using OfKraft = std::variant<CutFromControllers, ControllersOutOfReach, NoActiveController,
                             CannotCommit, VotersRunning, CanElect, NoMajorityConnected, DeafVoter,
                             ActiveController, Standby, Uncommitted, MetadataLost, TopicForgotten,
                             VotedAfterErasure, WaitsToRegister, RefusedRegistration,
                             OldSessionEnds, Fenced, NotYetFenced, Stopping, BehindOnMetadata,
                             EligibleAre, LastLeaderIs, ErasedSinceItLed, ElectedAsLastLeader>;

[[nodiscard]] std::string say_of_kraft(const OfKraft& that, const Snapshot& cluster);

}  // namespace brokerlab::lab::claim
