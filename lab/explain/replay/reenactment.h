// Makes the scenes of the past again, from a recording's events and traffic.
//
// Processes, faults, sessions, roles and the registry's record follow exactly from the events. A
// log's length is known at each change of role, and between those as far as a client was told.
#pragma once
#include "lab/explain/replay/recording.h"
#include "lab/explain/replay/scene.h"

namespace brokerlab::lab {

class Reenactment {
 public:
  explicit Reenactment(Duration session) : session_(session) {}

  void play(const JournalEntry& entry);
  void play(const Traffic& traffic);
  // Call it once the cause of this expiry has been played. A silence is not always one timeout
  // long.
  void foresee(const JournalEntry& expiry);
  void finish(const Recording& recording);

  [[nodiscard]] const Scene& scene_at(Instant time);

 private:
  void play_process(const JournalEntry& entry, BrokerStatus& broker);
  void play_record(const Event& event);
  void play_replica(const JournalEntry& entry, BrokerStatus& broker);
  void commit(const TopicPartition& partition, Offset offset);
  void copy_from_leader(const TopicPartition& partition, BrokerId follower, Offset end);
  void pass_time(Instant time);

  [[nodiscard]] BrokerStatus& broker(BrokerId id);
  [[nodiscard]] PartitionStatus* record_of(const TopicPartition& partition);
  [[nodiscard]] ReplicaView* log_on(BrokerId id, const TopicPartition& partition);

  Duration session_;
  Scene scene_;
};

}  // namespace brokerlab::lab
