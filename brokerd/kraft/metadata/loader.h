// Replays the committed part of the metadata log into one node's image, and writes that node's
// snapshots. Every broker and every controller has one. Kafka: MetadataLoader.
#pragma once
#include <functional>
#include <set>

#include "brokerd/kraft/metadata/cluster_image.h"
#include "brokerd/raft/replicated_log.h"

namespace brokerlab::kraft {

// What has changed in the image since the last such notice.
struct ImageDelta {
  struct RemovedTopic {
    std::string name;
    Uuid id;
    EventId cause = EventId::kNone;
  };

  bool is_from_snapshot =
      false;  // Then anything may have changed, and the other fields say too little.
  std::map<TopicPartition, EventId>
      partitions;  // They exist. Each has the decision that changed it last.
  std::vector<RemovedTopic> removed_topics;
  std::set<std::string> topic_settings;
  bool broker_settings = false;
  bool brokers = false;
};

// These two return false if a record is damaged or does not fit. The image is then of no use.
[[nodiscard]] bool replay_batch(ClusterImage& image, const raft::Batch& batch,
                                std::vector<AppliedRecord>& applied);
[[nodiscard]] bool replay_snapshot(ClusterImage& image, const raft::Snapshot& snapshot);

class MetadataLoader : public raft::LogListener {
 public:
  // `on_damage` gets a sentence if a record cannot be replayed, and the event that led to that. The
  // node must then stop.
  using OnDamage = std::function<void(const std::string& reason, EventId cause)>;
  MetadataLoader(raft::ReplicatedLog& log, OnDamage on_damage);

  // The first kind of listener is given each batch. The second is told once after several batches.
  void on_each_batch(std::function<void(const std::vector<AppliedRecord>&)> listener);
  void on_new_image(std::function<void(const ImageDelta&)> listener);

  [[nodiscard]] const ClusterImage& image() const { return image_; }
  [[nodiscard]] Offset end() const { return end_; }  // The image has all records below it.
  // The offset of the last record that is not a no-op. After a snapshot it may be a later one.
  [[nodiscard]] Offset last_change() const { return last_change_; }

 private:
  void on_commit(const raft::Batch& batch) override;
  void on_snapshot(const raft::Snapshot& snapshot) override;
  void on_commits_end() override;
  void on_leader_change(BrokerId leader, ControllerEpoch epoch, EventId cause) override;
  void note_in_delta(const AppliedRecord& applied);
  void fail(Offset offset, bool is_readable);

  raft::ReplicatedLog& log_;
  OnDamage on_damage_;
  EventId leader_found_ = EventId::kNone;
  std::vector<std::function<void(const std::vector<AppliedRecord>&)>> batch_listeners_;
  std::vector<std::function<void(const ImageDelta&)>> image_listeners_;
  ClusterImage image_;
  ImageDelta delta_;
  Offset end_{0};
  Offset last_change_ = kNoOffset;
  bool has_failed_ = false;
};

}  // namespace brokerlab::kraft
