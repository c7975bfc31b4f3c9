// How old a record is, if the time in which the lab did not run is left out.
//
// Kafka measures age on the wall clock, which suits a cluster that never stops. A lab is switched
// off between two classes, and would lose everything after a week. Timestamps are not changed: only
// the comparison with a limit such as retention.ms leaves out the time off.
#pragma once
#include <cstdint>
#include <vector>

namespace brokerlab {

// The stretches of wall-clock time in which no broker ran. Times are milliseconds since 1970.
class TimeOff {
 public:
  struct Stretch {
    std::int64_t from_ms = 0;
    std::int64_t to_ms = 0;
  };

  void add(Stretch added);
  // For a wall clock that was set back to `time_ms`: what lies beyond has not happened yet.
  void forget_after(std::int64_t time_ms);

  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }

 private:
  std::vector<Stretch> stretches_;  // In order, and no two touch.
};

// The ages of timestamps at one moment.
struct Ages {
  std::int64_t now_ms = 0;
  const TimeOff* time_off = nullptr;

  // The timestamp of something that is `age_ms` old. Anything earlier is older.
  [[nodiscard]] std::int64_t timestamp_at_age(std::int64_t age_ms) const;
};

}  // namespace brokerlab
