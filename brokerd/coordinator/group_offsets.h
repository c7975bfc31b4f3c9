// How far one group has read. A commit counts only once the whole ISR has it, so a member is never
// shown an offset that the next coordinator might lack. Kafka: GroupMetadataManager.storeOffsets.
#pragma once
#include "brokerd/base/lifetime.h"
#include "brokerd/coordinator/group_home.h"
#include "brokerd/coordinator/offsets_text.h"

namespace brokerlab {

class GroupOffsets {
 public:
  GroupOffsets(GroupHome& home, std::string group, CommittedOffsets committed,
               PendingOffsets pending = {})
      : home_(home),
        group_(std::move(group)),
        committed_(std::move(committed)),
        pending_(std::move(pending)),
        commits_begun_(pending_.latest_serial()) {}

  // `done` is called even if the group is gone by then. A commit that has failed may still be in
  // the log, and so count for the next coordinator.
  void commit(CommittedOffsets offsets, std::function<void(Error)> done,
              const std::string& member = "");
  // For offsets that have been appended in a transaction, and for its marker once that is
  // committed.
  void add_pending(std::int64_t producer_id, const CommittedOffsets& offsets);
  void end_transaction(std::int64_t producer_id, bool commit);
  // Tells the journal of a commit that has failed. `member` is empty if the client is no member.
  void record_failure(const CommittedOffsets& offered, const std::string& member, Error error);
  // Returns how many of them had an offset.
  std::size_t remove(const std::vector<TopicPartition>& partitions);

  [[nodiscard]] const CommittedOffsets& committed() const { return committed_; }
  // A partition that has no commit gets kNoOffset.
  [[nodiscard]] PartitionOffsets committed_for(const std::vector<TopicPartition>& partitions) const;
  [[nodiscard]] bool is_committing(const TopicPartition& id) const {
    return open_.contains(id) || is_pending(id);
  }
  [[nodiscard]] bool is_pending(const TopicPartition& id) const { return pending_.contains(id); }
  [[nodiscard]] bool empty() const {
    return committed_.empty() && open_.empty() && pending_.empty();
  }
  [[nodiscard]] std::vector<TopicPartition> partitions() const;  // Also those being committed.

 private:
  using Serial = PendingOffsets::Serial;

  void settle(Serial serial, const CommittedOffsets& offsets, const std::string& member,
              bool succeeded);
  void record_rewind(const PartitionOffsets& previous, const std::string& member);

  GroupHome& home_;
  std::string group_;
  CommittedOffsets committed_;
  PendingOffsets pending_;
  std::map<TopicPartition, std::set<Serial>> open_;  // The commits that wait for replicas.
  Serial commits_begun_ = 0;
  // Clients repeat a commit that fails, and the journal is told once for each member and error.
  std::map<std::string, std::set<Error>> recorded_failures_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
