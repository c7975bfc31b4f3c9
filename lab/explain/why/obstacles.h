// What stands in a broker's way, now or at some time in the past. A broker sees only that another
// is late, and never why. So `why` looks up what the lab was doing to the two of them at that time.
#pragma once
#include <vector>

#include "lab/explain/why/claims.h"
#include "lab/explain/why/evidence.h"

namespace brokerlab::lab {

struct Obstacle {
  // Down, Paused, CannotConnect, HasFault or RegistryDown. In KRaft mode also CutFromControllers,
  // ControllersOutOfReach or WaitsToRegister.
  Claim claim;
  EventId cause = EventId::kNone;

  [[nodiscard]] bool only_slows() const { return std::holds_alternative<claim::HasFault>(claim); }
};
using Obstacles = std::vector<Obstacle>;

[[nodiscard]] Obstacles operator+(Obstacles some, const Obstacles& more);
// Beside an obstacle that stops all work, those that only slow it do not matter.
[[nodiscard]] Obstacles worst_of(Obstacles obstacles);
[[nodiscard]] bool only_slow(const Obstacles& obstacles);  // True if there are none, too.

// The `down` that has ended the broker's last process, if one has.
[[nodiscard]] const JournalEntry* lab_down_since_start(
    const Evidence& evidence, BrokerId broker, std::optional<EventId> before = std::nullopt);

// The event that ended the process before the one that this event has started. Null if there was
// none, or the journals do not say.
[[nodiscard]] const JournalEntry* end_of_process_before(const Evidence& evidence,
                                                        const JournalEntry& start);

class ObstacleFinder {
 public:
  explicit ObstacleFinder(const Evidence& evidence);  // For the present.
  // For all that was in force at some moment from `from` to `to`.
  ObstacleFinder(const Evidence& evidence, Instant from, Instant to);

  [[nodiscard]] Obstacles halting(BrokerId broker) const;  // It is down or paused.
  [[nodiscard]] Obstacles slowing(BrokerId broker) const;  // Its network or disk is slow.
  [[nodiscard]] Obstacles delaying(BrokerId node, const BrokerList& others) const;  // Either way.
  [[nodiscard]] Obstacles outage() const;
  // To its heartbeats.
  [[nodiscard]] Obstacles silencing(BrokerId broker) const;
  // To a request from `opener`, which may be shm::kClients, and to the reply.
  [[nodiscard]] Obstacles between(shm::Party opener, BrokerId acceptor) const;
  [[nodiscard]] Obstacles between(BrokerId opener, BrokerId acceptor) const {
    return between(raw(opener), acceptor);
  }

  // To the way by which a broker learns what that controller has decided. In KRaft mode the broker
  // fetches that from whichever controller is active.
  [[nodiscard]] Obstacles telling(BrokerId controller, BrokerId broker) const;

  // These are for KRaft mode, and are defined in kraft_obstacles.cpp.
  [[nodiscard]] Obstacles against_quorum() const;  // To a commit in the metadata log.
  [[nodiscard]] Obstacles against_voters() const;  // To any of them, or to any link between them.
  [[nodiscard]] Obstacles to_controller(BrokerId node, BrokerId controller) const {
    return halting(node) + halting(controller) + cut_from(node, {controller}) + slowing(node) +
           slowing(controller) + delaying(node, {controller});
  }
  [[nodiscard]] Obstacles cut_from(BrokerId node, const BrokerList& controllers) const;
  [[nodiscard]] Obstacles waiting_to_register(BrokerId broker) const;  // Only for the present.

 private:
  [[nodiscard]] BrokerList quorum_leaders() const;  // If none leads, the one that led last.
  [[nodiscard]] Obstacles against_leader(BrokerId leader) const;
  [[nodiscard]] Obstacles cut_from_active(BrokerId broker) const;
  [[nodiscard]] Obstacles recorded_halts(BrokerId broker) const;
  [[nodiscard]] Obstacles cut(shm::Party opener, shm::Party acceptor) const;

  const Evidence& evidence_;
  bool is_present_;
  Instant from_;
  Instant to_;
  std::vector<shm::FaultTable> tables_;  // Each state of the fault table in that time.
};

// True if something keeps that node from renewing a session now, or from running.
[[nodiscard]] inline bool is_silent(const Evidence& evidence, BrokerId node) {
  return !ObstacleFinder(evidence).silencing(node).empty();
}

}  // namespace brokerlab::lab
