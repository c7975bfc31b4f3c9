// A limit on replication traffic, so that copying a whole replica does not crowd out the clients.
// All traffic of the listed replicas counts, but only those outside the ISR are held back: a
// throttle must never cost a partition its ISR. Kafka: ReplicationQuotaManager.
#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>

#include "brokerd/replication/leadership.h"

namespace brokerlab {

inline constexpr const char* kLeaderRateKey = "leader.replication.throttled.rate";
inline constexpr const char* kFollowerRateKey = "follower.replication.throttled.rate";

// It counts in bytes and not in time, so that a new rate takes effect at once.
class Throttle {
 public:
  void record(std::int64_t bytes, std::int64_t bytes_per_second, Instant now) {
    const auto rate = static_cast<double>(bytes_per_second);
    const double paid = recorded_at_ ? rate * in_seconds(now - *recorded_at_) : 0;
    const double left = std::max(owed_ - paid, -rate * kSavedSecondsMax);
    owed_ = std::min(left + static_cast<double>(bytes), rate * kOwedSecondsMax);
    recorded_at_ = now;
  }

  // The moment from which the traffic is no longer over the rate.
  [[nodiscard]] Instant open_at(std::int64_t bytes_per_second) const {
    const std::chrono::duration<double> wait(
        std::clamp(owed_ / static_cast<double>(bytes_per_second), 0.0, kOwedSecondsMax));
    return recorded_at_.value_or(kLongAgo) + std::chrono::round<Duration>(wait);
  }

 private:
  static constexpr double kSavedSecondsMax = 0.5;  // Unused time is saved: a fetch may wait.
  static constexpr double kOwedSecondsMax = 11;    // Kafka forgets traffic that is older.
  double owed_ = 0;
  std::optional<Instant> recorded_at_;
};

}  // namespace brokerlab
