// Keeps logs from growing for ever: it applies retention to each, and compacts one at a time.
#pragma once
#include <optional>

#include "brokerd/log/compaction.h"
#include "brokerd/log/log_manager.h"

namespace brokerlab {

class LogCleaner {
 public:
  LogCleaner(Platform platform, const Settings& settings, LogManager& logs);

 private:
  void apply_retention();
  void forget_silent_producers();
  void compact_next();

  Platform platform_;
  const Settings& settings_;
  LogManager& logs_;
  std::optional<Compaction> compaction_;
  TopicPartition compacted_last_;  // Each pass goes through the logs in order.
  Timer retention_check_;
  Timer producer_check_;
  Timer compaction_check_;
};

}  // namespace brokerlab
