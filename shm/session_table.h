// Sessions' deadlines: one word of the hub each, so that a heartbeat and an expiry race in a
// single compare-and-swap and only one of them wins.
//
// The log decides which sessions exist, and the words follow it. A word goes from free to live to
// expired and back to free, and any participant may take the next step for one that died.
#pragma once
#include <cstddef>
#include <cstdint>

#include "shm/hub.h"

namespace brokerlab::shm {

// A session's id gives its slot and, in the bits above, its incarnation in that slot.
[[nodiscard]] std::size_t slot_of(SessionId session);

// Bits 0 to 46 are microseconds of session time since the hub's origin, 47 to 61 the incarnation,
// and 62 to 63 the phase.
class DeadlineWord {
 public:
  enum class Phase : std::uint8_t { kUnused, kLive, kExpired, kClosed };

  DeadlineWord() = default;
  [[nodiscard]] static DeadlineWord load(const Hub& hub, std::size_t slot);
  [[nodiscard]] static DeadlineWord live(const Hub& hub, SessionId session, Instant deadline);

  [[nodiscard]] Phase phase() const;
  [[nodiscard]] bool is_free() const;
  [[nodiscard]] bool belongs_to(SessionId session) const;  // False if it is free.
  [[nodiscard]] Instant deadline(const Hub& hub) const;
  [[nodiscard]] bool is_overdue(const Hub& hub, Instant session_now) const;
  [[nodiscard]] DeadlineWord in_phase(Phase phase) const;

  // False if the slot no longer holds this word.
  bool swap_for(const Hub& hub, std::size_t slot, DeadlineWord next) const;

 private:
  explicit DeadlineWord(std::uint64_t bits) : bits_(bits) {}
  std::uint64_t bits_ = 0;
};

void store_blame(const Hub& hub, SessionId session, EventId cause);
[[nodiscard]] EventId load_blame(const Hub& hub, SessionId session);

}  // namespace brokerlab::shm
