// A limit on replication traffic, so that copying a whole replica does not crowd out the clients.
// All traffic of the listed replicas counts, but only those outside the ISR are held back: a
// throttle must never cost a partition its ISR. Kafka: ReplicationQuotaManager.
#pragma once
#include <algorithm>
#include <cstdint>

#include "brokerd/base/time.h"

namespace brokerlab {

class Throttle {
 public:
  void record(std::int64_t bytes, std::int64_t bytes_per_second, Instant now) {
    const std::chrono::duration<double> cost(static_cast<double>(bytes) /
                                             static_cast<double>(bytes_per_second));
    const Instant from = std::max(open_at_, now - kSavedMax);
    open_at_ =
        std::min(from + std::chrono::round<Duration>(std::min<decltype(+cost)>(cost, kOwedMax)),
                 now + kOwedMax);
  }
  // Traffic is over the rate until then.
  [[nodiscard]] Instant open_at() const { return open_at_; }

 private:
  static constexpr Milliseconds kSavedMax{500};        // Makes up for a fetch's wait.
  static constexpr std::chrono::seconds kOwedMax{11};  // Kafka forgets what is older.
  Instant open_at_;
};

}  // namespace brokerlab
