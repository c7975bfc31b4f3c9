#include "lab/sim/scheduler.h"

#include <stdexcept>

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

void Scheduler::after(Duration delay, Task task) {
  tasks_.emplace(now_ + std::max(delay, Duration::zero()), std::move(task));
}

void Scheduler::run_for(Duration span) {
  static_cast<void>(run_until([] { return false; }, span));
}

bool Scheduler::run_until(const std::function<bool()>& condition, Duration limit) {
  const Instant end = now_ + limit;
  std::int64_t tasks_this_instant = 0;
  while (!condition()) {
    if (tasks_.empty() || tasks_.begin()->first > end) {
      now_ = end;
      return false;
    }
    const auto task = tasks_.extract(tasks_.begin());
    if (std::exchange(now_, task.key()) != task.key()) tasks_this_instant = 0;
    if (++tasks_this_instant > kTasksPerInstantMax) {
      throw std::runtime_error("a simulated process spins without letting time pass");
    }
    task.mapped()();
  }
  return true;
}

}  // namespace brokerlab::sim
