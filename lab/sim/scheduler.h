// Simulated time and chance. Time jumps from one task to the next, and every choice comes from one
// seed, so a run costs only the work done in it and can be had again exactly.
#pragma once
#include <cstdint>
#include <functional>
#include <map>

#include "brokerd/seam/platform.h"

namespace brokerlab::sim {

using Task = std::function<void()>;

// SplitMix64. The standard library's distributions differ from one library to the next.
class Dice : public Random {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}
  [[nodiscard]] std::uint64_t next() override;
  [[nodiscard]] bool one_in(std::size_t count) { return below(count) == 0; }
  [[nodiscard]] Duration up_to(Duration longest);  // Never zero.

 private:
  std::uint64_t state_;
};

// How long something takes: mostly up to `usual`, and now and then up to `rare`.
struct Latency {
  Duration usual = std::chrono::microseconds{500};
  Duration rare = Milliseconds{5};

  [[nodiscard]] Duration draw(Dice& dice) const {
    return dice.up_to(dice.one_in(50) ? rare : usual);
  }
};

class Scheduler {
 public:
  // Past this, something is spinning: running throws std::runtime_error.
  static constexpr std::int64_t kTasksPerInstantMax = 1'000'000;

  [[nodiscard]] Instant now() const { return now_; }
  // Tasks for one instant run in the order of these calls.
  void after(Duration delay, Task task);
  void run_for(Duration span);
  // Asks after every task. False if `limit` has passed first.
  [[nodiscard]] bool run_until(const std::function<bool()>& condition, Duration limit);

 private:
  Instant now_;
  std::multimap<Instant, Task> tasks_;
};

}  // namespace brokerlab::sim
