// The event loop of one simulated process, and its clock. All that the process does runs through
// here, which is what lets it be paused and killed.
#pragma once
#include <optional>
#include <vector>

#include "brokerd/base/lifetime.h"
#include "lab/sim/scheduler.h"

namespace brokerlab::sim {

class Loop : public Clock {
 public:
  explicit Loop(Scheduler& scheduler) : scheduler_(scheduler) {}

  [[nodiscard]] Instant now() override { return scheduler_.now(); }
  [[nodiscard]] std::int64_t unix_time_ms() override;

  // At once, or on resuming, or never if the process has ended.
  void run(Task task);
  void after(Duration delay, Task task);

  void pause() { paused_ = true; }
  void resume();
  void end() { ended_ = true; }
  [[nodiscard]] bool is_paused() const { return paused_; }
  [[nodiscard]] bool has_ended() const { return ended_; }

 private:
  void wake_for_next_timer();

  Scheduler& scheduler_;
  bool paused_ = false;
  bool ended_ = false;
  std::vector<Task> held_;  // They came during the pause.
  std::optional<Instant> wake_at_;
  Lifetime lifetime_;
};

}  // namespace brokerlab::sim
