// Simulated time and chance. Time jumps from one task to the next, and every choice comes from one
// seed, so a run costs only the work done in it and can be repeated exactly.
#pragma once
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "brokerd/seam/platform.h"

namespace brokerlab::sim {

using Task = std::function<void()>;

// SplitMix64. The standard library's distributions differ from one library to the next.
// Never draw in two arguments of one call: compilers differ in which they evaluate first.
class Dice : public Random {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}
  [[nodiscard]] std::uint64_t next() override;
  [[nodiscard]] bool one_in(std::size_t count) { return below(count) == 0; }
  [[nodiscard]] Duration up_to(Duration longest);  // Never zero.
  template <class Value>
  [[nodiscard]] Value one_of(const std::vector<Value>& values) {
    return values[below(values.size())];
  }
  template <class Value>
  [[nodiscard]] Value one_of(std::initializer_list<Value> values) {
    return std::data(values)[below(values.size())];
  }

 private:
  std::uint64_t state_;
};

// How long something takes: mostly up to `usual`, and now and then up to `rare`.
struct Latency {
  Duration usual = std::chrono::microseconds{100};
  Duration rare = Milliseconds{1};

  [[nodiscard]] Duration draw(Dice& dice) const {
    return dice.up_to(dice.one_in(50) ? rare : usual);
  }
};

class Scheduler {
 public:
  // More tasks than this at one instant mean an endless loop. Running them throws
  // std::runtime_error.
  static constexpr std::int64_t kTasksPerInstantMax = 1'000'000;

  // This time never stops. Messages travel in it, and clients count it.
  [[nodiscard]] Instant now() const { return now_; }
  // The brokers' timers and sessions follow this time. It passes at `lab_rate` times the other.
  [[nodiscard]] Instant lab_now() const;
  [[nodiscard]] double lab_rate() const { return lab_rate_; }  // 0 while the clock is frozen.
  void set_lab_rate(double rate);
  // Tasks for one instant run in the order of these calls.
  void after(Duration delay, Task task);
  void after_lab_time(Duration delay, Task task);
  void run_for(Duration span);
  // Tests the condition after every task. Returns false if `limit` has passed first.
  [[nodiscard]] bool run_until(const std::function<bool()>& condition, Duration limit);

 private:
  static constexpr Instant kAnyLabTime = Instant::min();

  struct Turn {
    Instant time;
    std::uint64_t number;
    std::size_t slot;
    Instant lab_time = kAnyLabTime;  // What the lab's clock must show, for a turn that follows it.
    bool operator>(const Turn& other) const {
      return std::tie(time, number) > std::tie(other.time, other.number);
    }
  };

  [[nodiscard]] std::size_t keep(Task task);
  void queue(Turn turn);

  Instant now_;
  double lab_rate_ = 1;
  Instant rate_set_at_;  // These two are what both clocks showed when the rate last changed.
  Instant rate_set_at_lab_time_;
  std::vector<Turn> held_;  // The turns that wait while the clock is frozen.
  std::uint64_t turns_given_ = 0;
  std::vector<Turn> turns_;  // A heap, with the next on top.
  std::vector<Task> slots_;  // The tasks are kept outside the heap, so that they are never moved.
  std::vector<std::size_t> free_slots_;
};

}  // namespace brokerlab::sim
