// How every back end of KRaft mode gets its metadata: it replays the committed part of one node's
// copy of the metadata log. So the lab knows the metadata even while no controller runs.
#pragma once
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "brokerd/kraft/metadata/cluster_image.h"
#include "brokerd/raft/log_reader.h"
#include "lab/cluster/lab_settings.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

[[nodiscard]] raft::LogFiles metadata_files_on_disk(const BrokerStatus& node);  // In its log_dir.

struct ReplayedBatch {
  Offset base{0};
  Offset end{0};
  ControllerEpoch epoch{0};
  std::optional<raft::LeaderChange> leader_change;
  std::vector<kraft::AppliedRecord> records;

  [[nodiscard]] bool is_no_op() const;
};

// Replays one copy of the log, a batch at a time.
class MetadataReplay {
 public:
  enum class Start { kAtNewestSnapshot, kAtOldestRecord };

  explicit MetadataReplay(Start start) : start_(start) {}

  // Reads what is new. If it is another node's copy than before, or has been cut, the replay starts
  // again from the beginning.
  void read(BrokerId node, const raft::LogFiles& files);
  // Replays the next batch that has been read, unless it ends after `end`. Throws Refused if a
  // record is damaged.
  std::optional<ReplayedBatch> step(Offset end);

  [[nodiscard]] BrokerId node() const { return node_; }
  [[nodiscard]] Offset end() const { return end_; }  // All records below it have been replayed.
  [[nodiscard]] Offset read_end() const { return cursor_.end; }
  [[nodiscard]] Offset last_change() const { return last_change_; }
  [[nodiscard]] const kraft::ClusterImage& image() const { return image_; }
  [[nodiscard]] Snapshot recorded() const;  // As recorded_snapshot, with the fenced brokers too.

 private:
  [[noreturn]] void refuse_damage(Offset offset);

  Start start_;
  BrokerId node_ = kNoBroker;
  raft::LogCursor cursor_;
  std::deque<raft::StoredBatch> unreplayed_;
  kraft::ClusterImage image_;
  Offset end_{0};
  Offset last_change_ = kNoOffset;
};

// Keep one for each open lab, so that a snapshot reads only the records that are new.
class MetadataLog {
 public:
  using FilesOf = std::function<raft::LogFiles(const BrokerStatus&)>;

  explicit MetadataLog(FilesOf files_of = metadata_files_on_disk)
      : files_of_(std::move(files_of)) {}

  // `nodes` are the brokers and the controllers, with their addresses, folders, processes and
  // views. This adds their roles, registrations and sessions, the active controller and the topics.
  // The caller adds the faults, and the state of the clock.
  [[nodiscard]] Snapshot snapshot(std::vector<BrokerStatus> nodes, const LabSettings& settings,
                                  Instant now);

 private:
  // How far one voter's files go.
  struct LogTail {
    raft::LogCursor cursor;
    ControllerEpoch epoch{0};
  };

  void catch_up(const std::vector<BrokerStatus>& nodes);
  void catch_up_with_majority(const std::vector<BrokerStatus>& nodes);
  [[nodiscard]] bool replay_copy_of(const BrokerStatus& node, Offset committed);

  FilesOf files_of_;
  std::map<BrokerId, LogTail> tails_;
  MetadataReplay replay_{MetadataReplay::Start::kAtNewestSnapshot};
};

}  // namespace brokerlab::lab
