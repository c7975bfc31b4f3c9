// Gaps in availability, as the producers saw them: times in which somebody was trying to write to
// a partition and no write to it was acknowledged. No I/O.
#pragma once
#include <algorithm>
#include <vector>

#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

struct Gap {
  std::int32_t partition = 0;
  Instant start;
  Instant end;
  std::int64_t failed = 0;  // Writes that failed in it.
  bool ongoing = false;     // It ends now only because it is now.
  bool operator==(const Gap&) const = default;
};

// A wait for an acknowledgement that is shorter than this counts as latency.
[[nodiscard]] inline Duration shortest_gap(Duration session) {
  return std::min<Duration>(session / 2, Milliseconds(500));
}

// In order of start. None is shorter than `length_min`.
[[nodiscard]] std::vector<Gap> find_gaps(const Ledger& ledger, Instant now, Duration length_min);

}  // namespace brokerlab::lab
