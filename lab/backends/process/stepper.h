// Moves a frozen clock by hand. One jump would outrun the heartbeats and expire healthy sessions,
// so it goes from deadline to deadline, and at each waits until the running brokers are quiet.
#pragma once
#include <map>

#include "lab/backends/process/lab.h"
#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"
#include "shm/board.h"
#include "shm/heartbeat.h"

namespace brokerlab::lab {

using Pulses = std::map<BrokerId, shm::Pulse>;  // Of the brokers that run.

// The furthest that the clock may go at once, if no further than `end`.
[[nodiscard]] Instant next_stop(const Snapshot& cluster, const Pulses& pulses, Instant end);

class Stepper {
 public:
  // The clock is frozen. Both throw Refused if it is thawed, or if a running broker does not
  // answer.
  Stepper(Context& context, Lab& lab);
  void hop_towards(Instant end);

 private:
  [[nodiscard]] Pulses collect_pulses();
  void await_quiet();
  void renew_client_sessions();

  Context& context_;
  Lab& lab_;
  shm::Heartbeat heartbeat_;
  Snapshot cluster_;
  Pulses pulses_;
};

}  // namespace brokerlab::lab
