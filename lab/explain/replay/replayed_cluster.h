// The state of the cluster at each moment of a recording, rebuilt from its events and traffic.
//
// Processes, faults, sessions, roles and the registry's record follow exactly from the events. A
// log's length is known at each change of role, and in between from the replies to clients.
#pragma once
#include "brokerd/events/controller.h"
#include "lab/explain/replay/page_snapshot.h"
#include "lab/explain/replay/recording.h"

namespace brokerlab::lab {

class ReplayedCluster {
 public:
  explicit ReplayedCluster(const Recording& recording);

  void play(const JournalEntry& entry);
  void play(const Traffic& traffic);
  // Call it once the cause of this expiry has been played. A silence is not always one timeout
  // long.
  void expect_expiry(const JournalEntry& expiry);
  void finish(const Recording& recording);

  [[nodiscard]] const PageSnapshot& snapshot_at(Instant time);

 private:
  struct EventReader;

  void change_partition(const TopicPartition& partition, const event::PartitionChange& change);
  void commit(const TopicPartition& partition, Offset offset);
  void copy_from_leader(const TopicPartition& partition, BrokerId follower, Offset end);
  void replicate(const TopicPartition& partition, BrokerId leader, Offset end);
  void pass_time(Instant time);

  [[nodiscard]] BrokerStatus& broker(BrokerId id);
  [[nodiscard]] PartitionStatus* record_of(const TopicPartition& partition);
  [[nodiscard]] ReplicaView* log_on(BrokerId id, const TopicPartition& partition);

  Duration session_;
  bool is_combined_;  // Then `brokers` has the nodes, and `controllers` gets copies of them.
  std::map<BrokerId, std::string> racks_;
  BrokerId first_of_swap_ = kNoBroker;  // A swap is recorded once for each of its two brokers.
  PageSnapshot page_;
};

}  // namespace brokerlab::lab
