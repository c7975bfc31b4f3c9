// Works around a race in librdkafka 2.0. When it learns that a partition has moved from broker A to
// B, it asks A's thread to hand the partition over. If a second Metadata response names A again
// before that is done, it sees nothing to change, and from then on treats B as a follower that it
// was sent to on purpose. The partition then stalls until its leader next changes. One broker with
// stale metadata is enough to cause this. The only hook between two responses is the debug log,
// which those same threads write.
#pragma once
#include <condition_variable>
#include <mutex>
#include <string_view>

namespace brokerlab::lab {

class MigrationGate {
 public:
  static constexpr const char* kDebugContexts = "topic,metadata";

  // Call it with every line of the debug log. At a line that announces a response, it waits for the
  // hand-overs that are under way.
  void read_debug_line(std::string_view facility, std::string_view line);

 private:
  std::mutex mutex_;
  std::condition_variable handed_over_;
  int under_way_ = 0;
};

}  // namespace brokerlab::lab
