#include "lab/script/clock_hold.h"

#include <algorithm>

#include "lab/backends/process/lab.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kRushedSession{1500};  // In real time.

// Opened anew each time, for the lab may have been purged or replaced meanwhile.
void with_controls(const std::string& folder,
                   const std::function<void(shm::Controls&)>& action) noexcept {
  try {
    if (!is_lab(folder)) return;
    shm::Controls controls(io::LabFolder{folder}.shm());
    action(controls);
  } catch (const std::exception&) {
    // The next command meets the same damage, and reports it.
  }
}

}  // namespace

ClockHold::ClockHold(std::string folder) : folder_(std::move(folder)) {
  with_controls(folder_, [&](shm::Controls& controls) {
    was_frozen_ = controls.frozen();
    controls.set_frozen(true);
  });
}

ClockHold::~ClockHold() {
  with_controls(folder_, [&](shm::Controls& controls) { controls.set_frozen(was_frozen_); });
}

ClockRush::ClockRush(std::string folder) : folder_(std::move(folder)) {
  with_controls(folder_, [&](shm::Controls& controls) {
    const TimeUnits units = read_lab_settings(folder_).units();
    const double speed =
        in_seconds(std::min(units.session, units.lag)) / in_seconds(kRushedSession);
    if (speed <= controls.speed()) return;
    speed_before_ = controls.speed();
    controls.set_speed(std::min(speed, shm::kClockSpeedMax));
  });
}

ClockRush::~ClockRush() {
  if (!speed_before_) return;
  with_controls(folder_, [&](shm::Controls& controls) { controls.set_speed(*speed_before_); });
}

}  // namespace brokerlab::lab
