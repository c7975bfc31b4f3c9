// The events that only KRaft mode has. The quorum's epoch is the controller epoch.
#pragma once
#include "brokerd/base/event.h"

namespace brokerlab::event {

// A voter has not heard from a leader, and asks whether the others would vote for it.
struct PreVoteStarted {
  static constexpr std::string_view kName = "pre-vote-started";
  ControllerEpoch controller_epoch{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
  }
};

// A majority would vote for it, so it raises the epoch and asks for real votes.
struct CandidacyStarted {
  static constexpr std::string_view kName = "candidacy-started";
  ControllerEpoch controller_epoch{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
  }
};

// A voter gives its one vote of this epoch to a candidate.
struct VoteGranted {
  static constexpr std::string_view kName = "vote-granted";
  ControllerEpoch controller_epoch{};
  BrokerId candidate{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
    facts.field("candidate", self.candidate);
  }
};

// A voter refuses a candidate its vote.
struct VoteRefused {
  static constexpr std::string_view kName = "vote-refused";
  ControllerEpoch controller_epoch{};
  BrokerId candidate{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
    facts.field("candidate", self.candidate);
  }
};

// A node has learned which controller leads this epoch, and fetches the metadata log from it.
struct ControllerFound {
  static constexpr std::string_view kName = "controller-found";
  ControllerEpoch controller_epoch{};
  BrokerId controller{};
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
    facts.field("controller", self.controller);
  }
};

// The active controller has appended a decision to its own log. It has no effect until it is
// committed.
struct MetadataAppended {
  static constexpr std::string_view kName = "metadata-appended";
  ControllerEpoch controller_epoch{};
  Offset from{};
  Offset to{};  // One past the last record.
  static void describe(auto& facts, auto& self) {
    facts.field("controller_epoch", self.controller_epoch);
    facts.field("from", self.from);
    facts.field("to", self.to);
  }
};

// A node has cut records off its metadata log, because the leader does not have them.
struct MetadataTruncated {
  static constexpr std::string_view kName = "metadata-truncated";
  Offset from{};
  Offset to{};
  static void describe(auto& facts, auto& self) {
    facts.field("from", self.from);
    facts.field("to", self.to);
  }
};

// A node has fetched a snapshot of the metadata, in place of records that the leader no longer has.
struct MetadataSnapshotFetched {
  static constexpr std::string_view kName = "metadata-snapshot-fetched";
  Offset end{};
  static void describe(auto& facts, auto& self) { facts.field("end", self.end); }
};

// A broker may no longer lead or be in an ISR, and clients are no longer told of it.
struct BrokerFenced {
  static constexpr std::string_view kName = "broker-fenced";
  BrokerEpoch broker_epoch{};
  static void describe(auto& facts, auto& self) { facts.field("broker_epoch", self.broker_epoch); }
};

// A broker has caught up with the metadata log and sends heartbeats, so it may lead and join ISRs.
struct BrokerUnfenced {
  static constexpr std::string_view kName = "broker-unfenced";
  BrokerEpoch broker_epoch{};
  static void describe(auto& facts, auto& self) { facts.field("broker_epoch", self.broker_epoch); }
};

// The controller has accepted a broker's request for a controlled shutdown.
struct BrokerShuttingDown {
  static constexpr std::string_view kName = "broker-shutting-down";
};

// The controller has refused to register a broker, which will try again.
struct RegistrationRefused {
  static constexpr std::string_view kName = "registration-refused";
  std::string error;
  static void describe(auto& facts, auto& self) { facts.field("error", self.error); }
};

// A broker has registered without proof of a clean stop, so it may have lost records.
struct UncleanShutdownDetected {
  static constexpr std::string_view kName = "unclean-shutdown-detected";
};

// A partition has other eligible leader replicas.
struct ElrChanged {
  static constexpr std::string_view kName = "elr-changed";
  BrokerList previous_elr;
  BrokerList elr;
  static void describe(auto& facts, auto& self) {
    facts.field("previous_elr", self.previous_elr);
    facts.field("elr", self.elr);
  }
};

// A broker has renamed a replica's folder, because the metadata does not give it that replica.
struct ReplicaSetAside {
  static constexpr std::string_view kName = "replica-set-aside";
};

}  // namespace brokerlab::event
