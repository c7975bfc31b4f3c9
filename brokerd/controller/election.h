// Who leads a partition next. There is no vote and no majority: the controller takes the first in
// the replica list that qualifies. It never looks at the length of a log, at lag, at free space or
// at the order of the ISR. Kafka: PartitionLeaderElectionAlgorithms.
//
// `online` are the replicas whose brokers are registered and not shutting down, in the order of the
// replica list. Each rule returns the next state, or nothing if nobody can be elected.
#pragma once
#include <optional>

#include "brokerd/metadata/leader_and_isr.h"

namespace brokerlab {

[[nodiscard]] std::optional<LeaderAndIsr> elect_first_leader(const BrokerList& online);

// For a leader that is gone or is about to go. One live member of the ISR is enough.
[[nodiscard]] std::optional<LeaderAndIsr> elect_from_isr(const LeaderAndIsr& state,
                                                         const BrokerList& online);

// For a partition with no live member of the ISR. The records that the winner lacks are lost.
[[nodiscard]] std::optional<LeaderAndIsr> elect_unclean(const LeaderAndIsr& state,
                                                        const BrokerList& online);

// Gives the lead back to the first replica, and leaves the ISR as it is.
[[nodiscard]] std::optional<LeaderAndIsr> elect_preferred(const LeaderAndIsr& state,
                                                          BrokerId preferred,
                                                          const BrokerList& online);

// For a reassignment that removes the leader. `online` are from the new list. It is never unclean.
[[nodiscard]] std::optional<LeaderAndIsr> elect_after_move(const LeaderAndIsr& state,
                                                           const BrokerList& online);

// Takes a replica out of service. It returns nothing if the replica is not in the ISR.
[[nodiscard]] std::optional<LeaderAndIsr> remove_from_isr(const LeaderAndIsr& state,
                                                          BrokerId replica);

// The same leader and ISR in a new leader epoch, so that every replica takes its role again.
[[nodiscard]] LeaderAndIsr in_next_epoch(LeaderAndIsr state);

}  // namespace brokerlab
