// Chooses which rule of election.h applies to a partition, and records the result with its event.
// Kafka: PartitionStateMachine and ReplicaStateMachine.
//
// A partition changes in only these ways. Each of them starts a new leader epoch.
//
//   From                  To               By
//   never had a leader    has a leader     elect_leader
//   has a leader          another leader   elect_leader or install_leader
//   has a leader          a smaller ISR    take_replica_offline, for a follower in the ISR
//   has a leader          has no leader    take_replica_offline, for the leader
//   has no leader         a smaller ISR    take_replica_offline, unless it is the last member
//   has no leader         has a leader     elect_leader or install_leader
//
// A reassignment also starts a new epoch, with the same leader (reassignment.h). Only a leader's
// own change of the ISR keeps the epoch (isr_change.h).
#pragma once
#include "brokerd/controller/decision.h"

namespace brokerlab {

inline constexpr std::string_view kFirstLiveInIsr = "the first live replica that is in the ISR";

// They return false if nobody could be elected. The first makes an unclean election if there is no
// other way and the topic's settings allow it.
bool elect_leader(Decision& decision, const PartitionImage& partition);
bool elect_leader(Decision& decision, const PartitionImage& partition, bool allow_unclean);
// Stops the replica and takes it out of the ISR. `reason` completes the sentence "Broker 2 ...".
void take_replica_offline(Decision& decision, const PartitionImage& partition, BrokerId replica,
                          std::string_view reason);

// Records an election. `rule` says why the winner won.
void install_leader(Decision& decision, const PartitionImage& partition, const LeaderAndIsr& next,
                    event::ElectionStrategy strategy, std::string_view rule);

}  // namespace brokerlab
