// What stands in a broker's way, now or at some time in the past. A broker sees only that another
// is late, and never why. So `why` looks up what the lab was doing to the two of them at that time.
#pragma once
#include <vector>

#include "lab/explain/why/claims.h"
#include "lab/explain/why/evidence.h"

namespace brokerlab::lab {

struct Obstacle {
  Claim claim;  // Down, Paused, CannotConnect, HasFault or RegistryDown.
  EventId cause = EventId::kNone;

  [[nodiscard]] bool only_slows() const { return std::holds_alternative<claim::HasFault>(claim); }
};
using Obstacles = std::vector<Obstacle>;

[[nodiscard]] Obstacles operator+(Obstacles some, const Obstacles& more);
// Beside an obstacle that stops all work, those that only slow it do not matter.
[[nodiscard]] Obstacles worst_of(Obstacles obstacles);

// The `down` that has ended the broker's last process, if one has.
[[nodiscard]] const JournalEntry* lab_down_since_start(
    const Evidence& evidence, BrokerId broker, std::optional<EventId> before = std::nullopt);

class ObstacleFinder {
 public:
  explicit ObstacleFinder(const Evidence& evidence);  // For the present.
  // For all that was in force at some moment from `from` to `to`.
  ObstacleFinder(const Evidence& evidence, Instant from, Instant to);

  [[nodiscard]] Obstacles halting(BrokerId broker) const;  // It is down or paused.
  [[nodiscard]] Obstacles slowing(BrokerId broker) const;  // Its network or disk is slow.
  [[nodiscard]] Obstacles outage() const;
  // To its heartbeats.
  [[nodiscard]] Obstacles silencing(BrokerId broker) const;
  // To a request from `opener`, which may be shm::kClients, and to the reply.
  [[nodiscard]] Obstacles between(shm::Party opener, BrokerId acceptor) const;
  [[nodiscard]] Obstacles between(BrokerId opener, BrokerId acceptor) const {
    return between(raw(opener), acceptor);
  }

 private:
  [[nodiscard]] Obstacles recorded_halts(BrokerId broker) const;
  [[nodiscard]] Obstacles cut(shm::Party opener, shm::Party acceptor) const;

  const Evidence& evidence_;
  bool is_present_;
  Instant from_;
  Instant to_;
  std::vector<shm::FaultTable> tables_;  // Each state of the fault table in that time.
};

}  // namespace brokerlab::lab
