// Why the controller wrote a record. Kafka has no such thing. It is stored in a tagged field, which
// Kafka's tools pass over, and only events and `ctl quorum log` depend on it.
#pragma once
#include "brokerd/base/event.h"

namespace brokerlab::kraft {

// These are stored, so a new one goes at the end.
enum class Occasion : std::int8_t {
  kOther,
  kRegistration,
  kUncleanRegistration,
  kUnfencing,
  kSessionExpiry,
  kControlledShutdown,
  kRelease,  // The broker has asked to be fenced, or to stop, and leads nothing.
  kUnregistration,
  kIsrProposal,
  kElection,
  kReassignment,
  kCancellation,
};

struct Origin {
  Occasion occasion = Occasion::kOther;
  BrokerId broker = kNoBroker;  // The broker to which the occasion happened, if any.
  EventId cause = EventId::kNone;
  EventId decision = EventId::kNone;  // The event that says that this batch was appended.
  std::int64_t deadline_us = 0;       // Of a session that has expired.

  static void describe(auto& wire, auto& self) {
    wire.field(self.occasion);
    wire.field(self.broker);
    wire.field(self.cause);
    wire.field(self.decision);
    wire.field(self.deadline_us);
  }
};

}  // namespace brokerlab::kraft
