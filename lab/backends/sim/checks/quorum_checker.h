// Checks Raft's promises, and the controller's about fenced brokers. It listens to the metadata log
// of every node, and compares what that node is told with what is on the drives.
//
// A batch is committed once any node has been told so. From then on every voter that could win an
// election must have it on its disk, and no node may be told of another batch at its offset.
//
// Raft promises nothing if a voter loses its disk, because the voter forgets what it has stored and
// how it has voted. Until it has caught up again, a broken promise counts as lost metadata. After
// such a loss nothing more is checked.
#pragma once
#include <functional>
#include <map>
#include <set>

#include "brokerd/kraft/metadata/cluster_image.h"
#include "lab/backends/sim/checks/check_results.h"
#include "lab/backends/sim/checks/metadata_copy.h"
#include "lab/backends/sim/cluster.h"

namespace brokerlab::sim {

class QuorumChecker {
 public:
  using BatchHandler = std::function<void(const std::vector<kraft::AppliedRecord>&)>;

  // `on_commit` gets each committed batch once, before any node can act on it.
  QuorumChecker(Cluster& cluster, CheckResults& results, BatchHandler on_commit)
      : cluster_(cluster), results_(results), on_commit_(std::move(on_commit)) {}

  void listen_to(BrokerId node, raft::ReplicatedLog& log);  // For each new process.
  void note_file_change(BrokerId node) { member(node).has_changed = true; }
  void note_wipe(BrokerId node);
  void check_event(const JournalEntry& entry);
  void check_node(BrokerId node);  // After each of its tasks.

  [[nodiscard]] const kraft::ClusterImage& image() const { return image_; }
  [[nodiscard]] bool has_lost_metadata() const { return has_lost_metadata_; }

 private:
  struct Member : raft::LogListener {
    Member(QuorumChecker& its_checker, BrokerId node, const Drive& drive)
        : checker(its_checker), id(node), written(drive, false), synced(drive, true) {}
    void on_commit(const raft::Batch& batch) override;

    QuorumChecker& checker;
    BrokerId id;
    MetadataCopy written;
    MetadataCopy synced;
    bool has_changed = false;
    std::vector<raft::Batch> unchecked;  // A slow write holds up the task that was told of these.
    Offset image_checked_at = kNoOffset;
  };
  struct Committed {
    std::size_t fingerprint = 0;
    LeaderEpoch epoch{0};
    ControllerEpoch committed_in{0};
  };
  struct Written {
    std::size_t fingerprint = 0;
    std::optional<LeaderEpoch> epoch_before;
  };
  struct Wipe {
    ControllerEpoch epoch{0};  // The highest that anybody had reached.
    Offset committed_end{0};
  };

  [[nodiscard]] Member& member(BrokerId node);
  void check_told(Member& node, const raft::Batch& batch);
  void commit(Member& node, const raft::Batch& batch);
  void check_safe(Offset offset, LeaderEpoch epoch);
  void check_own_epoch(Member& node);
  void check_fencing(const std::vector<kraft::AppliedRecord>& applied);
  void check_written(Member& node);
  void check_image(Member& node);
  void check_vote(BrokerId voter, ControllerEpoch epoch, BrokerId candidate);
  void check_winner(BrokerId winner, ControllerEpoch epoch);
  void report(const char* invariant, const std::string& text);

  Cluster& cluster_;
  CheckResults& results_;
  BatchHandler on_commit_;
  std::map<BrokerId, Member> members_;

  kraft::ClusterImage image_;
  std::map<Offset, Committed> committed_;  // By the batch's first offset.
  std::set<TopicPartition> reverted_;      // A move was cancelled, and nobody has led since.
  Offset committed_end_{0};
  Offset changed_end_{0};  // The end of the last batch that has changed the image.
  std::map<std::pair<LeaderEpoch, Offset>, Written> written_;

  std::map<std::pair<BrokerId, ControllerEpoch>, BrokerId> votes_;
  std::map<ControllerEpoch, BrokerId> winners_;
  ControllerEpoch highest_epoch_{0};
  std::map<BrokerId, Wipe> wipes_;  // The voters that have not caught up since.
  bool has_lost_metadata_ = false;
};

}  // namespace brokerlab::sim
