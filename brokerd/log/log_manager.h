// All the logs in a broker's log folder, and the checkpoints that they share.
#pragma once
#include <map>
#include <memory>

#include "brokerd/log/checkpoint.h"
#include "brokerd/log/log.h"

namespace brokerlab {

// The broker epoch that the last stop wrote down, if it was clean. Call it before LogManager::load.
[[nodiscard]] BrokerEpoch epoch_of_clean_stop(Disk& disk);

class LogManager {
 public:
  using Logs = std::map<TopicPartition, std::unique_ptr<Log>>;

  LogManager(Platform platform, Settings& settings);

  // Opens every log, with recovery unless the last stop was clean.
  void load(EventId cause);
  // Syncs everything, and leaves the marker that lets the next start skip recovery.
  void close(BrokerEpoch epoch);

  [[nodiscard]] const Logs& logs() const { return logs_; }
  [[nodiscard]] Log* find(const TopicPartition& id);
  Log& create(const TopicPartition& id);
  void remove(const TopicPartition& id);
  // Keeps the log's folder under a name that is never loaded, and returns that name.
  std::string set_aside(const TopicPartition& id);

  // To follow a truncation: until then, the old checkpoints name offsets that are gone.
  void checkpoint_soon();

 private:
  [[nodiscard]] PartitionOffsets read_checkpoint(const std::string& name,
                                                 const std::optional<std::string>& checksums);
  void write_checkpoints(bool is_periodic = false);
  void flush_overdue_logs_after(Duration delay);

  Platform platform_;
  Settings& settings_;
  Logs logs_;
  std::map<std::string, std::string> written_;  // By file name.
  bool is_writing_ = false;
  bool must_write_again_ = false;
  Timer periodic_checkpoint_;
  Timer prompt_checkpoint_;
  Timer flush_check_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
