// The broker's one thread: libuv's loop, with timers on the lab clock. It sleeps until the earliest
// deadline, and never polls.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/io/time_off_file.h"
#include "brokerd/io/uv_handle.h"
#include "brokerd/seam/clock.h"
#include "shm/board.h"
#include "shm/controls.h"

namespace brokerlab::io {

class EventLoop : public Clock {
 public:
  explicit EventLoop(shm::Controls& controls);
  // For a broker. While such a loop runs, the lab has no time off.
  EventLoop(const LabFolder& lab, shm::Controls& controls);

  Instant now() override { return controls_.now(); }
  std::int64_t unix_time_ms() override;
  Ages ages() override;

  void run();
  // Runs `work` on libuv's pool, and then `done` here.
  void run_in_background(std::function<void()> work, std::function<void()> done);

  // To be called before broker logic is, so that the board can tell when it is out of date.
  void note_activity();
  void note_ring();  // The same, where the lab's bell is all that woke us.
  void on_activity(std::function<void()> observer) { on_activity_ = std::move(observer); }
  void on_rest(std::function<void(const shm::Pulse&)> observer) { on_rest_ = std::move(observer); }

  [[nodiscard]] uv_loop_t* uv() const { return loop_; }
  [[nodiscard]] shm::Controls& controls() const { return controls_; }

 private:
  void before_poll();
  void after_poll();

  shm::Controls& controls_;
  uv_loop_t* loop_ = uv_default_loop();
  UvHandle<uv_prepare_t> before_poll_;
  UvHandle<uv_check_t> after_poll_;
  UvHandle<uv_timer_t> alarm_;
  std::optional<TimeOffFile> time_off_;
  UvHandle<uv_timer_t> time_off_look_;  // In real time, so it also runs while the clock is frozen.
  Instant poll_began_;
  int jobs_under_way_ = 0;
  std::function<void()> on_activity_ = [] {};
  shm::Pulse pulse_;
  std::function<void(const shm::Pulse&)> on_rest_ = [](const shm::Pulse&) {};
};

}  // namespace brokerlab::io
