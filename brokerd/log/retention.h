// How much of a log is kept. Only whole segments go, the oldest first, and only once they are
// committed: a high watermark that stands still also holds up retention.
// Kafka: UnifiedLog.deleteOldSegments.
#pragma once
#include <cstdint>
#include <vector>

#include "brokerd/config/settings.h"

namespace brokerlab {

struct SegmentSummary {
  Offset base{0};
  Offset end{0};
  std::int64_t size = 0;
  std::int64_t max_timestamp = 0;
};

// Where the log should start. It is the first segment's base if nothing has expired.
[[nodiscard]] Offset retained_from(const std::vector<SegmentSummary>& segments,
                                   Offset high_watermark, const TopicConfig& config,
                                   std::int64_t unix_time_ms);

}  // namespace brokerlab
