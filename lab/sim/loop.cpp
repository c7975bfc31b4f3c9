#include "lab/sim/loop.h"

namespace brokerlab::sim {

std::int64_t Loop::unix_time_ms() {
  constexpr std::int64_t kBeginningMs = 1'700'000'000'000;
  return kBeginningMs + now().time_since_epoch() / Milliseconds{1};
}

void Loop::run(Task task) {
  if (ended_) return;
  if (paused_) return held_.push_back(std::move(task));
  task();
  wake_for_next_timer();
}

void Loop::after(Duration delay, Task task) {
  scheduler_.after(delay, [this, exists = lifetime_.witness(), task = std::move(task)]() mutable {
    if (exists()) run(std::move(task));
  });
}

// As with libuv, overdue timers fire before anything that has arrived meanwhile is seen.
void Loop::resume() {
  if (!std::exchange(paused_, false)) return;
  run([this] { run_timers_due_by(now()); });
  for (Task& task : std::exchange(held_, {})) run(std::move(task));
}

void Loop::wake_for_next_timer() {
  const std::optional<Instant> deadline = next_deadline();
  if (!deadline || (wake_at_ && *wake_at_ <= *deadline)) return;
  wake_at_ = deadline;
  after(*deadline - now(), [this, deadline] {
    if (wake_at_ != deadline) return;  // An earlier timer has taken its place.
    wake_at_.reset();
    run_timers_due_by(now());
  });
}

}  // namespace brokerlab::sim
