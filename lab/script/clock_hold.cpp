#include "lab/script/clock_hold.h"

#include <algorithm>

namespace brokerlab::lab {
namespace {

// The length of a session at that speed, in real time.
constexpr Milliseconds kRushedSession{1500};

// The lab is read again each time, since it may have been purged or replaced meanwhile.
void with_clock(Backend& backend, const std::function<void(LabClock&)>& action) noexcept {
  try {
    backend.lifecycle().close();
    if (backend.lifecycle().exists()) action(backend.clock());
  } catch (const std::exception&) {
    // The next command meets the same damage, and reports it.
  }
}

}  // namespace

bool is_clock_frozen(const Context& context) {
  bool frozen = false;
  with_clock(*context.backend(), [&](LabClock& clock) { frozen = clock.frozen(); });
  return frozen;
}

ClockHold::ClockHold(const Context& context, bool stays_frozen)
    : backend_(context.backend()), stays_frozen_(stays_frozen) {
  with_clock(*backend_, [&](LabClock& clock) { clock.set_frozen(true); });
}

ClockHold::~ClockHold() {
  with_clock(*backend_, [&](LabClock& clock) { clock.set_frozen(stays_frozen_); });
}

ClockSpeedUp::ClockSpeedUp(const Context& context) : backend_(context.backend()) {
  with_clock(*backend_, [&](LabClock& clock) {
    const TimeUnits units = clock.units();
    const double speed =
        in_seconds(std::min(units.session, units.lag)) / in_seconds(kRushedSession);
    if (speed <= clock.speed()) return;
    speed_before_ = clock.speed();
    clock.set_speed(std::min(speed, shm::kClockSpeedMax));
  });
}

ClockSpeedUp::~ClockSpeedUp() {
  if (!speed_before_) return;
  with_clock(*backend_, [&](LabClock& clock) { clock.set_speed(*speed_before_); });
}

}  // namespace brokerlab::lab
