// Checks a simulated cluster after every task of every process, at each metadata record, and at
// each answer that a client gets. docs/testing.md lists the invariants. The first violation throws
// std::runtime_error out of the scheduler, once its task has ended.
#pragma once
#include "brokerd/metadata/image.h"
#include "brokerd/wire/error.h"
#include "lab/backends/sim/checks/partition_checker.h"
#include "lab/backends/sim/checks/quorum_checker.h"

namespace brokerlab::sim {

class InvariantChecker {
 public:
  explicit InvariantChecker(Cluster& cluster);  // Create it before any broker is added.
  InvariantChecker(const InvariantChecker&) = delete;
  InvariantChecker& operator=(const InvariantChecker&) = delete;

  void before_disk_loss(BrokerId broker);

  // A `client` was told that the record is at this offset: in an acknowledgement, or by reading.
  void check_told(std::string_view client, const TopicPartition& id, const AnswerOrigin& answer,
                  Offset offset, const lab::RecordId& record);
  void check_refused(const TopicPartition& id, const AnswerOrigin& answer, Error error);

  // A commit that is never answered may take effect at any time.
  void note_commit_sent(const std::string& group, const TopicPartition& id, Offset offset);
  void note_commit_acknowledged(const std::string& group, const TopicPartition& id, Offset offset);
  // True of the last commit that was acknowledged, and of any that got no answer.
  [[nodiscard]] bool may_be_committed(const std::string& group, const TopicPartition& id,
                                      Offset offset);
  void check_committed_offset(const std::string& group, const TopicPartition& id,
                              const AnswerOrigin& answer, Offset offset);

  // For the end of a run that has had a topic. The run fails unless the checker has seen both a
  // recorded leader and a replica, because without them every invariant holds trivially.
  void require_something_checked();

  [[nodiscard]] const CheckResults& results();
  // For KRaft mode.
  [[nodiscard]] const kraft::ClusterImage& committed_image() const { return quorum_.image(); }
  // Once committed metadata has been lost, or a person has edited it, nothing more is checked.
  [[nodiscard]] bool has_lost_metadata() const {
    return is_edited_by_hand_ || quorum_.has_lost_metadata();
  }

 private:
  struct Commits {
    Offset acknowledged = kNoOffset;
    Instant acknowledged_at;
    std::multiset<Offset> unanswered;
  };

  void after_task(const Host& host, const ReplicaManager* replicas);
  void check_event(const JournalEntry& entry);
  void check_records(const std::string& author, const MetadataRecords& records);
  void check_batch(const std::vector<kraft::AppliedRecord>& batch);
  void note_setting(const kraft::record::Config& setting);
  void check_author(const std::string& author, const MetadataRecords& records);
  void check_state(const LeaderAndIsrRecord& record);
  void check_replica(BrokerId broker, const Partition& replica);
  void forget(const std::string& topic);
  void note_file_change(BrokerId broker, const std::string& path, std::string_view appended);
  [[nodiscard]] bool is_kraft() const { return cluster_.mode() == ClusterMode::kKraft; }
  [[nodiscard]] const MetadataImage& image() const;
  [[nodiscard]] PartitionChecker* find(const TopicPartition& id);
  [[nodiscard]] bool any_broker_has(const std::string& flag);

  Cluster& cluster_;
  CheckResults results_;
  bool has_thrown_ = false;
  bool is_edited_by_hand_ = false;
  std::size_t events_checked_ = 0;
  bool has_checked_replica_ = false;
  QuorumChecker quorum_;
  MetadataImage registry_image_;
  std::set<Uuid> topics_checked_;  // Every topic, deleted or not, that has had a recorded leader.
  std::map<TopicPartition, PartitionChecker> partitions_;  // Those that have had a leader.
  std::map<std::string, PartitionChecker*, std::less<>> by_folder_;
  // The replicas whose files the present task has changed other than by appending.
  std::vector<std::pair<BrokerId, PartitionChecker*>> rewritten_;
  std::map<ControllerEpoch, std::string> controllers_;  // The actor that was elected in each epoch.
  std::map<std::string, ControllerEpoch> elected_in_;   // The latest epoch that each actor has won.
  // These two forget a broker when it starts again.
  std::map<BrokerId, ControllerEpoch> obeyed_;
  std::set<std::string> registered_;
  bool unclean_allowed_ = false;
  std::map<std::pair<std::string, TopicPartition>, Commits> commits_;
};

}  // namespace brokerlab::sim
