// A simulation that somebody watches, in a presentation or on the page. Its time follows real time,
// and several threads may share it.
#pragma once
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::lab {

class LiveSimulation : public sim::Simulation {
 public:
  using Simulation::Simulation;

  void lock() override;
  void unlock() override;

  [[nodiscard]] bool is_watched() const override { return true; }
  bool run_until(Context* waiter, const std::function<bool()>& condition, Duration limit) override;
  void catch_up() override;
  void after_hop(Duration span) override;

 private:
  using RealClock = std::chrono::steady_clock;

  [[nodiscard]] Duration time_owed();
  bool pass_time(const std::function<bool()>& condition, Duration limit);
  void sleep_unlocked();

  std::recursive_mutex mutex_;
  std::atomic<std::thread::id> owner_;
  int lock_depth_ = 0;

  // How far real time is ahead of simulated time. It is below zero if the simulation is ahead.
  Duration owed_{};
  RealClock::time_point counted_until_ = RealClock::now();
  RealClock::time_point slept_at_ = RealClock::now();
};

}  // namespace brokerlab::lab
