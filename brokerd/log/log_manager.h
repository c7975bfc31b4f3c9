// All the logs in a broker's log folder, and the checkpoints that they share.
#pragma once
#include <map>
#include <memory>

#include "brokerd/log/checkpoint.h"
#include "brokerd/log/log.h"

namespace brokerlab {

class LogManager {
 public:
  using Logs = std::map<TopicPartition, std::unique_ptr<Log>>;

  LogManager(Platform platform, Settings& settings);

  // Opens every log, with recovery unless the last stop was clean.
  void load(EventId cause);
  // Syncs everything, and leaves the marker that spares the next start its recovery.
  void close(BrokerEpoch epoch);

  [[nodiscard]] const Logs& logs() const { return logs_; }
  [[nodiscard]] Log* find(const TopicPartition& id);
  Log& create(const TopicPartition& id);
  void remove(const TopicPartition& id);

  // To follow a truncation: until then, the old checkpoints vouch for offsets that are gone.
  void checkpoint_soon();

 private:
  [[nodiscard]] PartitionOffsets read_checkpoint(const std::string& name);
  void write_checkpoints();

  Platform platform_;
  Settings& settings_;
  Logs logs_;
  std::map<std::string, std::string> written_;  // By file name.
  Timer periodic_checkpoint_;
  Timer prompt_checkpoint_;
};

}  // namespace brokerlab
