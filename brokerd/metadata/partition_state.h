// What one broker has been told about a partition. It may be out of date.
#pragma once
#include "brokerd/base/ids.h"

namespace brokerlab {

// It comes from a peer, so a broker must not assert anything about its contents.
struct PartitionState {
  BrokerId leader = kNoBroker;
  LeaderEpoch leader_epoch = kNoLeaderEpoch;
  PartitionEpoch partition_epoch{0};
  BrokerList isr;
  BrokerList replicas;
  BrokerList adding;  // These two are empty except during a reassignment.
  BrokerList removing;
};

}  // namespace brokerlab
