// One node's copy of the replicated log: segments as a partition has them, and snapshots that stand
// for its older records. Kafka: KafkaRaftLog.
//
//   start <= end of the newest snapshot <= high watermark <= end
//
// The log starts at 0, or where the oldest snapshot ends. The high watermark is not stored.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/log/log.h"
#include "brokerd/raft/log_format.h"
#include "brokerd/raft/options.h"
#include "brokerd/raft/rules.h"

namespace brokerlab::raft {

[[nodiscard]] std::string path_in_log_folder(std::string_view name);

class RaftLog {
 public:
  RaftLog(Platform platform, const Options& options);
  [[nodiscard]] std::optional<std::string> open();  // It returns why the log cannot be used.

  void append_as_leader(const Bytes& batch, Epoch epoch);
  // False, with nothing appended, if the batches do not continue this log.
  [[nodiscard]] bool append_as_follower(const Bytes& batches, Epoch leader_epoch);
  void sync() { log_.flush(); }
  void truncate_to(Offset offset);
  void raise_high_watermark(Offset offset);
  void clear();  // It removes the snapshots too.
  [[nodiscard]] Bytes read(Offset from, Offset to, std::int64_t bytes_max);

  // It then deletes old snapshots and records, if the folder has grown too large.
  void write_snapshot(const Snapshot& snapshot, std::int64_t last_record_ms);
  void replace_with_snapshot(SnapshotId id, std::string file);
  [[nodiscard]] std::unique_ptr<File> open_snapshot(SnapshotId id);  // Null if there is none.
  [[nodiscard]] std::optional<SnapshotId> newest_snapshot() const;

  [[nodiscard]] LogShape shape() const;
  [[nodiscard]] Offset start() const { return start_.end; }
  [[nodiscard]] Offset high_watermark() const { return log_.high_watermark(); }
  [[nodiscard]] Offset synced_end() const { return log_.recovery_point(); }
  [[nodiscard]] Offset end() const { return log_.end(); }
  [[nodiscard]] LogEnd last() const { return {epoch_before(end()), end()}; }

 private:
  [[nodiscard]] Epoch epoch_before(Offset offset) const;
  void store_snapshot(SnapshotId id, std::string file);
  void restart_at_newest_snapshot();
  void remove_snapshots_below(Offset offset);
  void trim();

  Platform platform_;
  std::int64_t retention_bytes_;
  TopicConfig config_;
  Log log_;
  LogEnd start_{};
  std::vector<SnapshotId> snapshots_;  // Oldest first.
};

}  // namespace brokerlab::raft
