// The state of one partition, as the controller records it.
#pragma once
#include "brokerd/base/ids.h"

namespace brokerlab {

struct LeaderAndIsr {
  BrokerId leader = kNoBroker;
  LeaderEpoch leader_epoch{0};
  BrokerList isr;                     // Never empty: the last member stays, even dead.
  PartitionEpoch partition_epoch{0};  // The version of the state znode.
  bool recovering = false;            // From an unclean election to the next ISR change.
  ControllerEpoch controller_epoch{0};
  bool operator==(const LeaderAndIsr&) const = default;
};

// The brokers that hold a partition. The first is the preferred leader.
struct Assignment {
  BrokerList replicas;
  BrokerList adding;  // These two are empty except during a reassignment.
  BrokerList removing;

  [[nodiscard]] bool is_moving() const { return !adding.empty() || !removing.empty(); }
  bool operator==(const Assignment&) const = default;
};

// Whether a request is meant for, or comes from, an earlier life of a broker. -1 names no life.
[[nodiscard]] inline bool is_stale(BrokerEpoch named, BrokerEpoch present) {
  return named != kNoBrokerEpoch && named < present;
}

}  // namespace brokerlab
