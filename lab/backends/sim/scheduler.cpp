#include "lab/backends/sim/scheduler.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace brokerlab::sim {

std::uint64_t Dice::next() {
  std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Duration Dice::up_to(Duration longest) {
  return Duration{1 + static_cast<std::int64_t>(below(longest.count()))};
}

void Scheduler::add(Duration delay, Task task, bool follows_lab_clock) {
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  slots_[free_slots_.back()] = std::move(task);
  const bool is_held = follows_lab_clock && frozen_since_ && delay > Duration::zero();
  const Instant time = (is_held ? *frozen_since_ : now_) + std::max(delay, Duration::zero());
  (is_held ? held_ : turns_)
      .push_back({time, turns_given_++, free_slots_.back(), follows_lab_clock});
  free_slots_.pop_back();
  if (!is_held) std::ranges::push_heap(turns_, std::greater{});
}

void Scheduler::set_frozen(bool frozen) {
  if (frozen == is_frozen()) return;
  if (frozen) {
    frozen_since_ = now_;
    std::erase_if(turns_, [this](const Turn& turn) {
      const bool is_held = turn.follows_lab_clock && turn.time > now_;
      if (is_held) held_.push_back(turn);
      return is_held;
    });
  } else {
    const Duration span = now_ - *std::exchange(frozen_since_, std::nullopt);
    time_frozen_ += span;
    for (Turn& turn : std::exchange(held_, {})) {
      turn.time += span;
      turns_.push_back(turn);
    }
  }
  std::ranges::make_heap(turns_, std::greater{});
}

void Scheduler::run_for(Duration span) {
  static_cast<void>(run_until([] { return false; }, span));
}

bool Scheduler::run_until(const std::function<bool()>& condition, Duration limit) {
  const Instant end = now_ + limit;
  std::int64_t tasks_this_instant = 0;
  while (!condition()) {
    if (turns_.empty() || turns_.front().time > end) {
      now_ = end;
      return false;
    }
    std::ranges::pop_heap(turns_, std::greater{});
    const Turn turn = turns_.back();
    turns_.pop_back();
    const Task task = std::exchange(slots_[turn.slot], nullptr);
    free_slots_.push_back(turn.slot);
    if (std::exchange(now_, turn.time) != turn.time) tasks_this_instant = 0;
    if (++tasks_this_instant > kTasksPerInstantMax) {
      throw std::runtime_error("a simulated process loops without letting time pass");
    }
    task();
  }
  return true;
}

}  // namespace brokerlab::sim
