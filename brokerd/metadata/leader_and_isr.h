// What the controller records about one partition: who leads it, and who holds it.
#pragma once
#include "brokerd/base/ids.h"
#include "brokerd/base/uuid.h"

namespace brokerlab {

// The controller of each mode asserts the invariants of these fields at each change.
struct LeaderAndIsr {
  BrokerId leader = kNoBroker;        // It is a member of the ISR, unless it is kNoBroker.
  LeaderEpoch leader_epoch{0};        // It never falls, and it rises whenever the leader changes.
  BrokerList isr;                     // With ZooKeeper it is never empty: the last member stays.
  PartitionEpoch partition_epoch{0};  // It starts at 0, and rises by one with each change.
  bool recovering = false;            // True from an unclean election until the next ISR change.
  ControllerEpoch controller_epoch{0};
  // These two are only for KRaft. The eligible leader replicas have left the ISR, but still have
  // every committed record. None of them is in the ISR.
  BrokerList elr;
  BrokerList last_known_elr;  // It holds just the last leader, while there is no leader.
  bool operator==(const LeaderAndIsr&) const = default;
};

// The brokers that hold a partition.
struct Assignment {
  BrokerList replicas;  // It is never empty. The first is the preferred leader.
  BrokerList adding;    // These two are parts of `replicas`, and are empty except during a move.
  BrokerList removing;
  std::vector<Uuid> directories;  // Only for KRaft: the id of each replica's log folder.

  [[nodiscard]] bool is_moving() const { return !adding.empty() || !removing.empty(); }
  bool operator==(const Assignment&) const = default;
};

// A topic's id, and the assignment of each of its partitions.
struct TopicInfo {
  Uuid id;
  std::vector<Assignment> partitions;
};

}  // namespace brokerlab
