// Packing a deadline, or a blame, into one word with the incarnation that it is for.
#include "shm/session_table.h"

#include <algorithm>

namespace brokerlab::shm {
namespace {

constexpr int kDeadlineBits = 47;
constexpr int kIncarnationBits = 15;
constexpr int kPhaseShift = kDeadlineBits + kIncarnationBits;

constexpr std::uint64_t low_bits(std::uint64_t word, int count) {
  return word & ((std::uint64_t{1} << count) - 1);
}

std::uint64_t incarnation_of(SessionId session) {
  return low_bits(static_cast<std::uint64_t>(session) / kSessionsMax, kIncarnationBits);
}

}  // namespace

std::size_t slot_of(SessionId session) {
  return static_cast<std::uint64_t>(session) % kSessionsMax;
}

DeadlineWord DeadlineWord::load(const Hub& hub, std::size_t slot) {
  return DeadlineWord(hub->deadlines[slot]);
}

DeadlineWord DeadlineWord::live(const Hub& hub, SessionId session, Instant deadline) {
  constexpr std::int64_t kLatest = (std::int64_t{1} << kDeadlineBits) - 1;
  const std::uint64_t micros = std::clamp<std::int64_t>(
      std::chrono::ceil<std::chrono::microseconds>(deadline - hub->origin).count(), 0, kLatest);
  return DeadlineWord(incarnation_of(session) << kDeadlineBits | micros).in_phase(Phase::kLive);
}

DeadlineWord::Phase DeadlineWord::phase() const { return static_cast<Phase>(bits_ >> kPhaseShift); }

bool DeadlineWord::is_free() const {
  return phase() == Phase::kUnused || phase() == Phase::kClosed;
}

bool DeadlineWord::belongs_to(SessionId session) const {
  return !is_free() &&
         low_bits(bits_ >> kDeadlineBits, kIncarnationBits) == incarnation_of(session);
}

Instant DeadlineWord::deadline(const Hub& hub) const {
  return hub->origin + std::chrono::microseconds(low_bits(bits_, kDeadlineBits));
}

bool DeadlineWord::is_overdue(const Hub& hub, Instant session_now) const {
  return phase() == Phase::kExpired || (phase() == Phase::kLive && deadline(hub) <= session_now);
}

DeadlineWord DeadlineWord::in_phase(Phase phase) const {
  return DeadlineWord(static_cast<std::uint64_t>(phase) << kPhaseShift |
                      low_bits(bits_, kPhaseShift));
}

bool DeadlineWord::swap_for(const Hub& hub, std::size_t slot, DeadlineWord next) const {
  std::uint64_t expected = bits_;
  return hub->deadlines[slot].compare_exchange_strong(expected, next.bits_);
}

void store_blame(const Hub& hub, SessionId session, EventId cause) {
  Word& word = hub->blames[slot_of(session)];
  const std::uint64_t blame =
      static_cast<std::uint64_t>(cause) << kIncarnationBits | incarnation_of(session);
  // A late caller must not overwrite what is said of the slot's next session.
  std::uint64_t seen = word.load();
  while (DeadlineWord::load(hub, slot_of(session)).belongs_to(session)) {
    if (word.compare_exchange_weak(seen, blame)) return;
  }
}

EventId load_blame(const Hub& hub, SessionId session) {
  const std::uint64_t blame = hub->blames[slot_of(session)];
  if (low_bits(blame, kIncarnationBits) != incarnation_of(session)) return EventId::kNone;
  return EventId{blame >> kIncarnationBits};
}

}  // namespace brokerlab::shm
