// Follows the journals during a run, to tell a broker's own crash from an end that the lab brought
// about, and to note the log end of each new leader.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

class CrashDetector {
 public:
  explicit CrashDetector(Context& context);

  // A sentence for each broker that has crashed. No crash is reported twice.
  [[nodiscard]] std::vector<std::string> look();
  // Why brokers have exited at their start, since the last call. That is no crash.
  [[nodiscard]] std::vector<std::string> take_refusals() { return std::exchange(refusals_, {}); }

  // The cluster at the last look.
  [[nodiscard]] const Snapshot& cluster() const { return cluster_; }
  [[nodiscard]] const Timeline& unclean_elections() const { return unclean_elections_; }
  [[nodiscard]] const Timeline& replaced_writers() const { return replaced_writers_; }
  // A replica's log end when it first became the leader from that time on.
  [[nodiscard]] std::optional<Offset> led_from(const TopicPartition& partition, BrokerId broker,
                                               Instant time) const;

 private:
  [[nodiscard]] bool has_crashed(BrokerId broker, EventId start) const;

  Context& context_;
  Snapshot cluster_;
  TimelineReader journals_;
  Timeline unclean_elections_;
  Timeline replaced_writers_;
  std::vector<std::string> refusals_;
  std::map<std::pair<TopicPartition, BrokerId>, std::map<Instant, Offset>> reigns_;
  std::map<BrokerId, EventId> last_start_;
  std::map<BrokerId, EventId> examined_start_;  // Whose end has been looked into.
};

}  // namespace brokerlab::lab
