// A broker's log folder in memory, with the one log t-0 in it.
#pragma once
#include "brokerd/log/log_manager.h"
#include "lab/backends/sim/world.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {

class LogFolder {
 public:
  explicit LogFolder(bool compacts = false)
      : settings_({{"log.segment.bytes", "300"},
                   {"log.index.interval.bytes", "0"},
                   {"log.cleanup.policy", compacts ? "compact" : "delete"}}) {
    drive_.folders.insert("t-0");
  }

  // Its files by path, after a clean stop with segments at 0, 6 and 12.
  [[nodiscard]] static const std::map<std::string, std::string>& sample();

  void put(const std::string& path, const std::string& bytes);
  void start();  // Whatever process there was is killed.
  void stop() { logs_->close(BrokerEpoch{1}); }
  [[nodiscard]] Log& log() { return *logs_->find({"t", 0}); }
  // What a follower would get, with a new start after each halt. It must be intact and in order.
  [[nodiscard]] std::vector<std::string> serve_all();

 private:
  [[nodiscard]] std::vector<std::string> serve_until_halt();

  sim::World world_{1};
  Settings settings_;
  sim::Drive drive_;
  std::unique_ptr<sim::Host> host_;
  std::unique_ptr<LogManager> logs_;
};

}  // namespace brokerlab::fuzz
