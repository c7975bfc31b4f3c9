// Looks at a simulated cluster after every task of every process, at each change in the registry,
// and at each answer that a client gets. docs/testing.md lists the invariants. The first
// violation throws std::runtime_error out of the scheduler, once its task has ended.
#pragma once
#include "brokerd/wire/error.h"
#include "lab/backends/sim/checks/partition_checker.h"

namespace brokerlab::sim {

class Checker {
 public:
  explicit Checker(Cluster& cluster);  // Before any broker is added.
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  void before_disk_loss(BrokerId broker);

  // A `client` was told that the record is at this offset: in an acknowledgement, or by reading.
  void check_told(std::string_view client, const TopicPartition& id, const Testimony& answer,
                  Offset offset, const lab::RecordId& record);
  void check_refused(const TopicPartition& id, const Testimony& answer, Error error);

  // A commit that is never answered may take effect at any time.
  void note_commit_sent(const std::string& group, const TopicPartition& id, Offset offset);
  void note_commit_acknowledged(const std::string& group, const TopicPartition& id, Offset offset);
  void check_committed_offset(const std::string& group, const TopicPartition& id,
                              const Testimony& answer, Offset offset);

  [[nodiscard]] const Verdict& verdict();

 private:
  struct Commits {
    Offset acknowledged = kNoOffset;
    Instant acknowledged_at;
    std::multiset<Offset> unanswered;
  };

  void after_task(const Host& host, const ReplicaManager* replicas);
  void check_event(const JournalEntry& entry);
  void check_transaction(const shm::Transaction& transaction);
  void forget(const std::string& topic);
  void note_assignments(const std::string& topic, const std::string& payload);
  void check_writer(const shm::Transaction& transaction, const std::string& path);
  void note_file_change(BrokerId broker, const std::string& path, std::string_view appended);
  [[nodiscard]] PartitionChecker* find(const TopicPartition& id);
  [[nodiscard]] bool any_broker_has(const std::string& flag);

  Cluster& cluster_;
  Verdict verdict_;
  bool has_thrown_ = false;
  std::size_t events_checked_ = 0;
  std::map<TopicPartition, PartitionChecker> partitions_;  // Those with a state in the registry.
  std::map<std::string, PartitionChecker*, std::less<>> by_folder_;
  std::map<std::string, Uuid> topic_ids_;
  std::vector<std::pair<BrokerId, PartitionChecker*>> rewritten_;  // In the present task.
  std::map<std::int64_t, std::string> controllers_;                // By epoch.
  std::map<std::string, std::int64_t> elected_in_;                 // By actor, its latest epoch.
  std::map<BrokerId, ControllerEpoch> obeyed_;                     // Since its latest start.
  std::set<std::string> registered_;                               // Likewise.
  bool unclean_allowed_ = false;
  std::map<std::pair<std::string, TopicPartition>, Commits> commits_;
};

}  // namespace brokerlab::sim
