#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

std::int64_t Loop::unix_time_ms() {
  constexpr std::int64_t kBeginningMs = 1'700'000'000'000;
  return kBeginningMs + scheduler_.lab_now().time_since_epoch() / Milliseconds{1};
}

void Loop::resume() {
  if (std::exchange(paused_, false)) catch_up();
}

void Loop::stall(Duration span) {
  if (!is_stalled()) after_task();
  stalled_until_ = stalled_until_.value_or(scheduler_.now()) + span;
  scheduler_.after(*stalled_until_ - scheduler_.now(),
                   lifetime_.guard([this, until = stalled_until_] {
                     if (stalled_until_ == until) end_stall();
                   }));
  if (while_stalled && !std::exchange(is_stall_task_due_, true))
    scheduler_.after(Duration::zero(), lifetime_.guard([this] { run_stall_task(); }));
}

void Loop::run_stall_task() {
  constexpr Milliseconds kInterval{50};
  is_stall_task_due_ = is_stalled() && !ended_;
  if (!is_stall_task_due_) return;
  scheduler_.after(kInterval, lifetime_.guard([this] { run_stall_task(); }));
  if (paused_) return;
  is_in_stall_task_ = true;
  while_stalled();
  is_in_stall_task_ = false;
}

void Loop::end_stall() {
  if (std::exchange(stalled_until_, std::nullopt)) catch_up();
}

// As with libuv, overdue timers fire before anything that has arrived meanwhile is seen.
void Loop::catch_up() {
  if (is_held()) return;
  ClosingList<Task> held;
  held.swap(held_);
  run([this] { run_timers_due_by(now()); });
  for (Task& task : held) run(std::move(task));
}

void Loop::take_step() {
  if (!ended_ && steps_left_ && (*steps_left_)-- == 0) on_crash();
}

void Loop::finish_task() {
  take_step();
  const std::optional<Instant> deadline = next_deadline();
  if (deadline && !(wake_at_ && *wake_at_ <= *deadline)) {
    wake_at_ = deadline;
    Task wake = if_alive([this, deadline] {
      if (wake_at_ != deadline) return;  // An earlier timer has replaced this one.
      wake_at_.reset();
      run_timers_due_by(now());
    });
    if (follows_lab_clock_) {
      scheduler_.after_lab_time(*deadline - now(), std::move(wake));
    } else {
      scheduler_.after(*deadline - now(), std::move(wake));
    }
  }
  if (!is_stalled()) after_task();
}

}  // namespace brokerlab::sim
