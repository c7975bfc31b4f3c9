// How much of a log is kept. Only whole segments go, the oldest first, and only once they are
// committed: a high watermark that does not move also stops retention. Kafka:
// UnifiedLog.deleteOldSegments.
#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "brokerd/base/time_off.h"
#include "brokerd/config/settings.h"

namespace brokerlab {

struct SegmentSummary {
  Offset base{0};
  Offset end{0};
  std::int64_t size = 0;
  std::int64_t max_timestamp = 0;
};

struct Retained {
  Offset start{0};        // It is the first segment's base if nothing has expired.
  std::string_view rule;  // The setting that takes the last of the segments that go.
};

// Where the log should start.
[[nodiscard]] Retained retained_from(const std::vector<SegmentSummary>& segments,
                                     Offset high_watermark, const TopicConfig& config, Ages ages);

}  // namespace brokerlab
