// The events of a broker's process and of its session in the registry.
#pragma once
#include "brokerd/base/event.h"

namespace brokerlab::event {

// The process has started, and has not yet recovered its logs.
struct BrokerStarting {
  static constexpr std::string_view kName = "broker-starting";
};

// Its znode now exists in /brokers/ids.
struct BrokerRegistered {
  static constexpr std::string_view kName = "broker-registered";
};

// It exits during its start. The text gives the reason.
struct StartRefused {
  static constexpr std::string_view kName = "start-refused";
};

// Recovery has cut incomplete or damaged bytes off the end of a log.
struct LogRecovered {
  static constexpr std::string_view kName = "log-recovered";
  std::int64_t bytes_cut = 0;
  Offset log_end{};
  static void describe(auto& facts, auto& self) {
    facts.field("bytes_cut", self.bytes_cut);
    facts.field("log_end", self.log_end);
  }
};

// The registry records this one.
struct SessionExpired {
  static constexpr std::string_view kName = "session-expired";
  std::int64_t timeout_ms = 0;
  std::int64_t deadline_us = 0;
  static void describe(auto& facts, auto& self) {
    facts.field("timeout_ms", self.timeout_ms);
    facts.field("deadline_us", self.deadline_us);
  }
};

// The broker has learned that its session has expired.
struct SessionLost {
  static constexpr std::string_view kName = "session-lost";
};

// It has asked the controller for a controlled shutdown.
struct ShutdownRequested {
  static constexpr std::string_view kName = "shutdown-requested";
};

struct ShutdownTryFailed {
  static constexpr std::string_view kName = "shutdown-try-failed";
  std::int64_t try_number = 0;  // From 1.
  static void describe(auto& facts, auto& self) { facts.field("try", self.try_number); }
};

struct BrokerStopped {
  static constexpr std::string_view kName = "broker-stopped";
};

// Its disk has failed, or a segment is damaged.
struct BrokerHalted {
  static constexpr std::string_view kName = "broker-halted";
};

// A request has triggered a trap. The cause is the event that set the trap.
struct TrapSprung {
  static constexpr std::string_view kName = "trap-sprung";
};

// Only in the simulator, after `glitch crash`.
struct Crashed {
  static constexpr std::string_view kName = "crashed";
};

// Only in the simulator: a line that a real broker would write to its own log.
struct Warning {
  static constexpr std::string_view kName = "warning";
};

// Only with lab.reachability.check, which Kafka does not have.
struct ReachabilityReported {
  static constexpr std::string_view kName = "reachability-reported";
  BrokerList unreachable;
  static void describe(auto& facts, auto& self) { facts.field("unreachable", self.unreachable); }
};

}  // namespace brokerlab::event
