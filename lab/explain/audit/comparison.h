// The logs of a partition's replicas, walked side by side and summed up in stretches of offsets.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab::lab {

// Up to this many offsets, each gets a stretch of its own.
inline constexpr std::size_t kSingleOffsetsMax = 12;

// Offsets [start, end) over which every replica keeps to one epoch, and agrees with the same
// others.
struct Stretch {
  struct Cell {
    LeaderEpoch epoch = kNoLeaderEpoch;
    std::size_t same_as =
        0;  // The first replica that has exactly these batches, which may be itself.
    std::string first_value, last_value;  // Or how they begin.
  };
  Offset start{0};
  Offset end{0};
  std::vector<std::optional<Cell>> cells;  // One for each replica: nothing if it lacks them.

  [[nodiscard]] bool conflicts() const;
};

struct LogComparison {
  struct Log {
    Offset start{0};
    Offset end{0};
    std::int64_t torn_bytes = 0;
  };
  std::vector<Log> logs;
  std::vector<Stretch> stretches;
  std::optional<Offset> divergence;  // The first offset at which two logs have different records.
  bool identical = true;             // Byte for byte, wherever each has rolled its segments.
};

[[nodiscard]] LogComparison compare_logs(const std::vector<std::string>& log_dirs,
                                         const TopicPartition& partition);

}  // namespace brokerlab::lab
