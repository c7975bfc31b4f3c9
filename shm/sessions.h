// What is known of a session. It does no I/O, so the simulator shares it.
#pragma once
#include <string>

#include "shm/event_id.h"
#include "shm/lab_time.h"
#include "shm/znode.h"

namespace brokerlab::shm {

struct SessionStatus {
  SessionId id = SessionId::kNone;
  std::string owner;
  Duration timeout{};
  Duration left{};  // Zero once it is overdue.
};

struct Expiry {
  SessionId id = SessionId::kNone;
  std::string owner;
  Duration timeout{};
  Instant deadline;                 // In lab time.
  EventId event = EventId::kNone;   // The close record's cause, for the caller to journal.
  EventId blamed = EventId::kNone;  // What silenced the session, if the lab did.
};

// When a session ends if this was its last heartbeat. ZooKeeper looks for such sessions only once
// in a tick. A tick of zero rounds nothing.
[[nodiscard]] inline Instant session_deadline(Instant last_beat, Duration timeout, Duration tick) {
  const Instant exact = last_beat + timeout;
  return tick == Duration::zero() ? exact : exact - exact.time_since_epoch() % tick + tick;
}

}  // namespace brokerlab::shm
