// The part of a back end that keeps time. There are two clocks. The brokers' timers and sessions
// follow the lab's clock, which can be frozen. A client's timeouts follow client time, which never
// stops.
#pragma once
#include <functional>

#include "brokerd/base/time.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

class Context;

// The pause between two tests of a condition, during a wait.
struct Rest {
  Duration least{};
  Duration most{};
  Duration waited{};     // How long the wait has lasted so far.
  Duration last_look{};  // How long the last test took.
};

inline constexpr const char* kThawedDuringStep =
    "The step has ended, because the clock was thawed.";

class LabClock {
 public:
  virtual ~LabClock() = default;

  [[nodiscard]] virtual Instant now() = 0;
  [[nodiscard]] virtual std::int64_t unix_time_ms() = 0;  // For the timestamps of records.
  [[nodiscard]] virtual TimeUnits units() = 0;

  [[nodiscard]] virtual bool frozen() = 0;
  [[nodiscard]] virtual double speed() = 0;

  virtual void set_frozen(bool frozen) = 0;
  virtual void set_speed(double speed) = 0;
  // Moves the frozen clock to `end`, in hops. After each hop the brokers have reacted, and it stops
  // there if `is_enough`.
  virtual void step(Context& context, Instant end, const std::function<bool()>& is_enough) = 0;

  // These four need no lab.
  [[nodiscard]] virtual Duration client_time() = 0;
  // If true, a long wait shows a message.
  [[nodiscard]] virtual bool takes_real_time() { return true; }
  virtual void sleep(Duration span) = 0;
  virtual void rest(const Rest& rest) = 0;
};

}  // namespace brokerlab::lab
