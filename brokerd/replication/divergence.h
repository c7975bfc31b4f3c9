// How a leader and a follower find the last offset that their logs share.
//
// With each fetch a follower names the epoch of its last record. The leader checks that its own log
// has that epoch, up to the follower's offset. If not, it says where the nearest epoch ends, and
// the follower truncates and asks again. The high watermark plays no part.
#pragma once
#include <optional>

#include "brokerd/log/leader_epoch_cache.h"

namespace brokerlab {

// The leader's half. `in_leader` is what the leader's log says about `follower_epoch`.
// Kafka: Partition.readRecords.
[[nodiscard]] inline bool has_diverged(EpochEnd in_leader, LeaderEpoch follower_epoch,
                                       Offset follower_end) {
  return in_leader.epoch < follower_epoch || in_leader.end < follower_end;
}

// The follower's half. The result may be below its high watermark: after an unclean election, even
// committed records go. Kafka: AbstractFetcherThread.getOffsetTruncationState.
[[nodiscard]] inline Offset truncation_offset(EpochEnd in_leader, const LeaderEpochCache& epochs,
                                              Offset log_end) {
  const std::optional<EpochEnd> own = epochs.end_of(in_leader.epoch, log_end);
  if (!own) return std::min(in_leader.end, log_end);
  // The follower never saw the leader's epoch, so the next fetch must compare an older one.
  if (own->epoch != in_leader.epoch) return own->end;
  return std::min(own->end, in_leader.end);
}

}  // namespace brokerlab
