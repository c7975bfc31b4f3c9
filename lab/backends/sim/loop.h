// The event loop of one simulated process, and its clock. All that the process does runs through
// here, which is what lets it be paused, killed, and checked after every task.
#pragma once
#include <optional>

#include "brokerd/base/lifetime.h"
#include "brokerd/net/closing_order.h"
#include "lab/backends/sim/scheduler.h"

namespace brokerlab::sim {

class Loop : public Clock {
 public:
  // A broker's timers follow the lab's clock, and a client's do not.
  Loop(Scheduler& scheduler, const TimeOff& time_off, bool follows_lab_clock = true)
      : scheduler_(scheduler), time_off_(time_off), follows_lab_clock_(follows_lab_clock) {}

  [[nodiscard]] Instant now() override {
    return follows_lab_clock_ ? scheduler_.lab_now() : scheduler_.now();
  }
  [[nodiscard]] std::int64_t unix_time_ms() override;
  [[nodiscard]] Ages ages() override { return {unix_time_ms(), &time_off_}; }

  // Runs the action at once. If the process is held, it runs later, and if the process has ended,
  // never.
  template <class Action>
  void run(Action&& action) {
    if (ended_) return;
    if (is_held()) return held_.push_back(std::forward<Action>(action));
    action();
    finish_task();
  }
  template <class Action>
  void after(Duration delay, Action action) {
    scheduler_.after(delay, if_alive(std::move(action)));
  }

  void pause() { paused_ = true; }
  void resume();
  // Stalls the process, as a blocking call would. Unlike a pause, it leaves the heartbeats' thread
  // running. The rest of the task runs now, but counts as done only when the stall is over.
  void stall(Duration span);
  void end_stall();
  void end() { ended_ = true; }
  [[nodiscard]] bool is_paused() const { return paused_; }
  [[nodiscard]] bool is_stalled() const { return stalled_until_.has_value(); }
  [[nodiscard]] bool is_held() const { return paused_ || stalled_until_; }
  [[nodiscard]] bool can_send() const { return !is_held() || is_in_stall_task_; }
  [[nodiscard]] bool has_ended() const { return ended_; }

  // A step is a task, or anything in one that the world can see: a send, or a change on the disk.
  void take_step();
  void crash_after(std::optional<std::int64_t> steps) { steps_left_ = steps; }

  Task on_crash = [] {};
  Task after_task = [] {};
  Task while_stalled;  // If set, it is called again and again in a stall, and what it sends leaves.

 private:
  template <class Action>
  [[nodiscard]] Task if_alive(Action action) {
    return [this, exists = lifetime_.witness(), action = std::move(action)]() mutable {
      if (exists()) run(std::move(action));
    };
  }
  void finish_task();
  void catch_up();
  void run_stall_task();

  Scheduler& scheduler_;
  const TimeOff& time_off_;
  bool follows_lab_clock_;
  bool paused_ = false;
  bool ended_ = false;
  bool is_in_stall_task_ = false;
  bool is_stall_task_due_ = false;
  std::optional<Instant> stalled_until_;
  std::optional<std::int64_t> steps_left_;
  ClosingList<Task> held_;
  std::optional<Instant> wake_at_;
  Lifetime lifetime_;
};

}  // namespace brokerlab::sim
