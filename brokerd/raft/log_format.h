// The batches of the replicated log and its snapshot files, in Kafka's format. A record has no key.
// Raft's own records are control records, whose key gives their type.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/bytes.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/raft/replicated_log.h"
#include "brokerd/wire/fetch.h"

namespace brokerlab::raft {

inline constexpr const char* kLogFolder = "__cluster_metadata-0";

// The first record of each epoch.
struct LeaderChange {
  BrokerId leader = kNoBroker;
  BrokerList voters;
  BrokerList granting_voters;
};

struct StoredBatch {
  Batch batch;
  ControllerEpoch epoch{0};
  std::int64_t timestamp_ms = 0;
  std::optional<LeaderChange> leader_change;
};

// The log gives these their offsets and their epoch when it appends them.
[[nodiscard]] Bytes encode_batch(const std::vector<std::string>& values, std::int64_t timestamp_ms);
[[nodiscard]] Bytes encode_batch(const LeaderChange& change, std::int64_t timestamp_ms);
// Removes the first batch from `bytes`. Nothing if that batch is incomplete or damaged.
[[nodiscard]] std::optional<StoredBatch> take_batch(std::string_view& bytes);

using wire::SnapshotId;
// "00000000000000000042-0000000003.checkpoint"
[[nodiscard]] std::string snapshot_file_name(SnapshotId id);
// The snapshots among these file names, oldest first. The one that Kafka's kafka-storage writes is
// left out, because it stands for no record of the log.
[[nodiscard]] std::vector<SnapshotId> snapshots_among(const std::vector<std::string>& names);

// A header record, the values, and a footer record. A file with no footer is incomplete.
[[nodiscard]] std::string encode_snapshot(SnapshotId id, const std::vector<std::string>& values,
                                          std::int64_t last_record_ms, std::int64_t now_ms);
[[nodiscard]] std::optional<Snapshot> decode_snapshot(SnapshotId id, std::string_view file);

}  // namespace brokerlab::raft
