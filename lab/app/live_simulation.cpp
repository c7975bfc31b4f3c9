#include "lab/app/live_simulation.h"

#include <algorithm>

namespace brokerlab::lab {
namespace {

// How far the simulation may run ahead of real time, so that a request and its reply do not each
// cost a sleep.
constexpr Milliseconds kLeadMax{10};
constexpr Milliseconds kLiveSleep{4};
// If the simulation is further behind than this, the rest is skipped. Either nobody has looked for
// that long, or the machine cannot keep up.
constexpr std::chrono::seconds kOwedMax{60};
// As with real processes. A load's records take memory, and the class must be able to react.
constexpr int kStepSpeedUnderLoadMax = 4;
constexpr Milliseconds kLiveTurnMax{20};        // Then the other threads get the lock.
constexpr Milliseconds kLiveQuietWaitMax{300};  // A longer wait gets a message.

}  // namespace

void LiveSimulation::lock() {
  mutex_.lock();
  owner_ = std::this_thread::get_id();
  ++lock_depth_;
}

void LiveSimulation::unlock() {
  if (--lock_depth_ == 0) owner_ = std::thread::id();
  mutex_.unlock();
}

void LiveSimulation::sleep_unlocked() {
  const int depth = owner_ == std::this_thread::get_id() ? lock_depth_ : 0;
  for (int i = 0; i < depth; ++i) unlock();
  std::this_thread::sleep_for(kLiveSleep);
  for (int i = 0; i < depth; ++i) lock();
  slept_at_ = RealClock::now();
}

Duration LiveSimulation::time_owed() {
  const auto now = RealClock::now();
  owed_ += now - std::exchange(counted_until_, now);
  return owed_ = std::min<Duration>(owed_, kOwedMax);
}

bool LiveSimulation::pass_time(const std::function<bool()>& condition, Duration limit) {
  const Instant began = world.scheduler.now();
  const bool holds = world.scheduler.run_until(condition, std::max(limit, Duration::zero()));
  owed_ -= world.scheduler.now() - began;
  return holds;
}

bool LiveSimulation::run_until(Context* waiter, const std::function<bool()>& condition,
                               Duration limit) {
  catch_up();
  const Instant deadline = world.scheduler.now() + limit;
  const auto began = RealClock::now();
  const auto left = [&] { return deadline - world.scheduler.now(); };
  bool holds = false;
  bool has_told = false;
  while (!(holds = pass_time(condition, std::min(time_owed() + kLeadMax, left()))) &&
         left() > Duration::zero()) {
    sleep_unlocked();
    if (waiter == nullptr) continue;
    waiter->throw_if_interrupted();
    has_told = RealClock::now() - began > kLiveQuietWaitMax;
    if (has_told) waiter->console.progress("Waiting for the brokers to answer");
  }
  if (has_told) waiter->console.progress("");
  return holds;
}

void LiveSimulation::catch_up() {
  (void)pass_time([] { return false; }, time_owed());
}

void LiveSimulation::after_hop(Duration span) {
  const bool has_load = !clients().running_loads().empty();
  const auto until = RealClock::now() + (has_load ? span / kStepSpeedUnderLoadMax : Duration{});
  while (RealClock::now() < until || RealClock::now() - slept_at_ > kLiveTurnMax) sleep_unlocked();
}

}  // namespace brokerlab::lab
