// What a node's drive really holds of the metadata log, whatever that node believes.
#pragma once
#include "brokerd/log/leader_epoch_cache.h"
#include "brokerd/raft/log_reader.h"
#include "lab/backends/sim/disk.h"

namespace brokerlab::sim {

class MetadataCopy {
 public:
  // With `only_synced`, it is what the drive would still hold after a power cut.
  MetadataCopy(const Drive& drive, bool only_synced) : drive_(drive), only_synced_(only_synced) {}

  std::vector<raft::StoredBatch> refresh();  // It returns the batches that it has read.

  // A record that a snapshot stands for counts as held.
  [[nodiscard]] bool holds(Offset offset, LeaderEpoch epoch) const;
  // Nothing if the drive has no record there.
  [[nodiscard]] std::optional<LeaderEpoch> epoch_at(Offset offset) const;
  // The epoch of the last record, and the log's end. A more recent log has a greater pair.
  [[nodiscard]] std::pair<LeaderEpoch, Offset> recency() const;

 private:
  const Drive& drive_;
  bool only_synced_;
  raft::LogCursor cursor_;
  raft::SnapshotId snapshot_{Offset{0}, LeaderEpoch{0}};
  LeaderEpochCache epochs_;
};

}  // namespace brokerlab::sim
