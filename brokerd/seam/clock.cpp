#include "brokerd/seam/clock.h"

#include <algorithm>
#include <utility>

namespace brokerlab {

std::optional<Instant> Clock::next_deadline() const {
  if (timers_.empty()) return std::nullopt;
  return timers_.begin()->first.first;
}

void Clock::run_timers_due_by(Instant time) {
  const std::uint64_t started_before = timers_started_;
  while (!timers_.empty()) {
    const auto [turn, timer] = *timers_.begin();
    if (turn.first > time || turn.second >= started_before) return;
    const auto task = std::exchange(timer->task_, nullptr);  // It may destroy its timer.
    timer->cancel();
    task();
  }
}

void Timer::start(Duration delay, std::function<void()> task) {
  cancel();
  turn_ = {clock_.now() + std::max(delay, Duration::zero()), clock_.timers_started_++};
  task_ = std::move(task);
  clock_.timers_.emplace(*turn_, this);
}

void Timer::repeat(Duration period, std::function<void()> task) {
  start(period, [this, period, task = std::move(task)] {
    repeat(period, task);
    task();
  });
}

void Timer::cancel() {
  if (turn_) clock_.timers_.erase(*turn_);
  turn_.reset();
  task_ = nullptr;
}

}  // namespace brokerlab
