// How long to wait before trying again. Kafka waits the whole back-off at once, which makes a
// follower that hears of an election just before the new leader wait a second for nothing. This
// starts short and doubles up to Kafka's value, so only a lasting failure waits that long.
#pragma once
#include <algorithm>
#include <utility>

#include "brokerd/base/time.h"

namespace brokerlab {

class Backoff {
 public:
  [[nodiscard]] Duration next(Duration longest) {
    return std::exchange(delay_, std::clamp(2 * delay_, kShortest, std::max(longest, kShortest)));
  }
  void reset() { delay_ = kShortest; }

 private:
  static constexpr Duration kShortest = Milliseconds{1};
  Duration delay_ = kShortest;
};

}  // namespace brokerlab
