#include "lab/backends/sim/scheduler.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

namespace brokerlab::sim {
namespace {

// It rounds up, so that a timer is due when its turn comes. At a rate of 1 it is exact.
Duration scaled(Duration span, double rate) {
  return rate == 1 ? span : std::chrono::ceil<Duration>(span * rate);
}

}  // namespace

std::uint64_t Dice::next() {
  std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Duration Dice::up_to(Duration longest) {
  // Not `below`: in a browser a size_t holds only four seconds of nanoseconds.
  return Duration{1 + next() % static_cast<std::uint64_t>(longest.count())};
}

std::size_t Scheduler::keep(Task task) {
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  const std::size_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = std::move(task);
  return slot;
}

// A turn that follows the lab's clock gets its `time` here.
void Scheduler::queue(Turn turn) {
  if (turn.lab_time != kAnyLabTime) {
    const Duration lab_wait = turn.lab_time - lab_now();
    if (lab_wait > Duration::zero() && lab_rate_ == 0) return held_.push_back(turn);
    turn.time = now_ + (lab_wait > Duration::zero() ? scaled(lab_wait, 1 / lab_rate_) : Duration{});
  }
  turns_.push_back(turn);
  std::ranges::push_heap(turns_, std::greater{});
}

void Scheduler::after(Duration delay, Task task) {
  queue({now_ + std::max(delay, Duration::zero()), turns_given_++, keep(std::move(task))});
}

void Scheduler::after_lab_time(Duration delay, Task task) {
  queue({now_, turns_given_++, keep(std::move(task)), lab_now() + delay});
}

Instant Scheduler::lab_now() const {
  return rate_set_at_lab_time_ + scaled(now_ - rate_set_at_, lab_rate_);
}

void Scheduler::set_lab_rate(double rate) {
  if (rate == lab_rate_) return;
  rate_set_at_lab_time_ = lab_now();
  rate_set_at_ = now_;
  lab_rate_ = rate;
  std::vector<Turn> all = std::exchange(turns_, {});
  all.insert(all.end(), held_.begin(), held_.end());
  held_.clear();
  for (const Turn& turn : all) queue(turn);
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
