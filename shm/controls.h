// How the lab controls its brokers: the clock and the fault table, and the bell that tells sleeping
// processes of a change to either or to the registry. An object belongs to one thread.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "shm/event_id.h"
#include "shm/faults.h"
#include "shm/lab_time.h"
#include "shm/options.h"
#include "shm/silence.h"

namespace brokerlab::shm {

class Controls {
 public:
  // Makes the files in `folder` if they are missing. Throws std::runtime_error, with the cause.
  explicit Controls(const std::string& folder, const Options& options = {});
  ~Controls();

  [[nodiscard]] Instant now();
  // Lab time without the registry's outages. Session deadlines are in this time.
  [[nodiscard]] Instant session_now();
  // How long to really sleep for `span` of lab time to pass; nothing while the clock is frozen.
  [[nodiscard]] std::optional<Duration> real_duration(Duration span);
  [[nodiscard]] bool frozen();
  [[nodiscard]] double speed();
  void set_frozen(bool frozen);
  void set_speed(double speed);      // Throws outside kClockSpeedMin to kClockSpeedMax.
  void advance_to(Instant instant);  // Only moves a frozen clock, and only forward.

  // Valid until the next call on this object.
  [[nodiscard]] const FaultTable& faults();
  // Rises with each change of the clock's settings or of the faults.
  [[nodiscard]] std::uint64_t generation() const;
  // `change` runs again if another writer published a change first. False if the table would
  // overflow.
  [[nodiscard]] bool change_faults(const std::function<void(FaultTable&)>& change);

  [[nodiscard]] EventId next_event_id();
  // True if no process has asked with this event or a later one. Every event of an earlier boot
  // counts as reported.
  [[nodiscard]] bool is_first_to_report(EventId event);

  [[nodiscard]] Silence silence(Party node) const;
  void set_silence(Party node, Silence silence);

  // Read `rings`, look at the state, then wait: a ring in between ends the wait at once.
  // These three may be called from any thread.
  [[nodiscard]] std::uint32_t rings() const;
  void wait_for_ring(std::uint32_t rings_seen, std::optional<Duration> real_timeout) const;
  void ring() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::shm
