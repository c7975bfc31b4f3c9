// Where each leader epoch begins in one log. Only one leader ever writes in an epoch, so two logs
// that have the same epoch at an offset are the same up to there. Comparing these lists is how a
// follower finds what it must truncate. Kafka: LeaderEpochFileCache.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab {

struct EpochStart {
  LeaderEpoch epoch;
  Offset start;
  bool operator==(const EpochStart&) const = default;
};

struct EpochEnd {
  LeaderEpoch epoch;
  Offset end;  // One past the epoch's last record.
  bool operator==(const EpochEnd&) const = default;
};

class LeaderEpochCache {
 public:
  // Each of the three returns whether it changed anything.
  bool assign(LeaderEpoch epoch, Offset start);
  bool truncate_from_end(Offset log_end);
  bool truncate_from_start(Offset log_start);

  [[nodiscard]] std::optional<LeaderEpoch> latest_epoch() const;
  [[nodiscard]] std::optional<LeaderEpoch> epoch_at(Offset offset) const;
  // The end of `epoch` or, if this log never saw it, of the last one before. Nothing if `epoch` is
  // newer than all that this log knows.
  [[nodiscard]] std::optional<EpochEnd> end_of(LeaderEpoch epoch, Offset log_end) const;
  [[nodiscard]] const std::vector<EpochStart>& entries() const { return entries_; }

  [[nodiscard]] std::string format() const;
  [[nodiscard]] static std::optional<LeaderEpochCache> parse(std::string_view text);

 private:
  std::vector<EpochStart> entries_;  // Epochs and offsets both rise strictly.
};

}  // namespace brokerlab
