// Works round a race in librdkafka 2.0. Told that a partition has moved from broker A to B, it asks
// A's thread to hand it over. If a second Metadata response names A again before that is done, it
// sees nothing to change, and from then on takes B for a follower that it was sent to on purpose:
// the partition stalls until its leader next changes. A broker with stale metadata is enough.
//
// The only hook between two responses is the debug log, which is written from the very threads.
#pragma once
#include <condition_variable>
#include <mutex>
#include <string_view>

namespace brokerlab::lab {

class MigrationGate {
 public:
  static constexpr const char* kDebugContexts = "topic,metadata";

  // Give it every line. At one that announces a response, it waits for the hand-overs under way.
  void overhear(std::string_view facility, std::string_view line);

 private:
  std::mutex mutex_;
  std::condition_variable handed_over_;
  int under_way_ = 0;
};

}  // namespace brokerlab::lab
