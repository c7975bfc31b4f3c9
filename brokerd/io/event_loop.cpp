#include "brokerd/io/event_loop.h"

#include <algorithm>
#include <memory>

namespace brokerlab::io {
namespace {

std::int64_t wall_clock_ms() {
  return std::chrono::system_clock::now().time_since_epoch() / Milliseconds{1};
}

}  // namespace

EventLoop::EventLoop(shm::Controls& controls)
    : controls_(controls),
      before_poll_(this, loop_, uv_prepare_init),
      after_poll_(this, loop_, uv_check_init),
      alarm_(this, loop_, uv_timer_init),
      time_off_look_(this, loop_, uv_timer_init) {
  uv_prepare_start(before_poll_.get(), [](uv_prepare_t* handle) noexcept {
    owner_of<EventLoop>(handle)->before_poll();
  });
  uv_check_start(after_poll_.get(),
                 [](uv_check_t* handle) noexcept { owner_of<EventLoop>(handle)->after_poll(); });
}

EventLoop::EventLoop(const LabFolder& lab, shm::Controls& controls) : EventLoop(controls) {
  time_off_.emplace(lab, wall_clock_ms());
  uv_timer_start(
      time_off_look_.get(),
      [](uv_timer_t* handle) noexcept { (void)owner_of<EventLoop>(handle)->ages(); },
      TimeOffFile::kLookIntervalMs, TimeOffFile::kLookIntervalMs);
}

std::int64_t EventLoop::unix_time_ms() { return wall_clock_ms(); }

// One reading of the clock serves both, or a sleep between two readings would count as age.
Ages EventLoop::ages() {
  const std::int64_t now_ms = wall_clock_ms();
  return {now_ms, time_off_ ? &time_off_->look(now_ms) : nullptr};
}

void EventLoop::run() { uv_run(loop_, UV_RUN_DEFAULT); }

void EventLoop::run_in_background(std::function<void()> work, std::function<void()> done) {
  struct Job {
    uv_work_t request;
    std::function<void()> work;
    std::function<void()> done;
  };
  ++jobs_under_way_;
  auto* job = new Job{{}, std::move(work), [this, done = std::move(done)] {
                        --jobs_under_way_;
                        note_activity();
                        done();
                      }};
  job->request.data = job;
  uv_queue_work(
      loop_, &job->request, [](uv_work_t* request) noexcept { owner_of<Job>(request)->work(); },
      [](uv_work_t* request, int /*status*/) noexcept {
        const std::unique_ptr<Job> finished(owner_of<Job>(request));
        finished->done();
      });
}

void EventLoop::note_activity() {
  ++pulse_.work_done;
  on_activity_();
}

void EventLoop::note_ring() {
  pulse_.rings_heard = controls_.rings();
  on_activity_();
}

// The alarm only ends the poll. A change of the lab clock rings the bell, which ends it too.
void EventLoop::before_poll() {
  poll_began_ = now();
  uv_timer_stop(alarm_.get());
  const auto deadline = next_deadline();
  // A step of the clock must wait for a sync, or a controller would seem to answer late.
  pulse_.next_deadline = jobs_under_way_ > 0 ? poll_began_ : deadline.value_or(Instant::max());
  on_rest_(pulse_);
  if (!deadline) return;
  const auto sleep = *deadline <= poll_began_ ? Duration::zero()
                                              : controls_.real_duration(*deadline - poll_began_);
  if (!sleep) return;
  uv_update_time(loop_);
  uv_timer_start(
      alarm_.get(), [](uv_timer_t* /*alarm*/) {}, std::chrono::ceil<Milliseconds>(*sleep).count(),
      0);
}

// Only timers that were due before the poll began. After a pause, this order reads what has arrived
// meanwhile before any timeout fires. Otherwise healthy peers would look dead.
void EventLoop::after_poll() {
  const auto deadline = next_deadline();
  if (!deadline || *deadline > poll_began_) return;
  note_activity();
  run_timers_due_by(poll_began_);
}

}  // namespace brokerlab::io
