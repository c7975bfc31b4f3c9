// The controller's half of an ISR change. A leader proposes; the controller checks that the leader
// is still the leader and knows the latest state, and records the new ISR. This check is what stops
// a replaced leader from shrinking the ISR to itself and acknowledging writes alone.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/alter_partition.h"

namespace brokerlab {

// It returns kNone if the proposal may be recorded, or has been recorded already.
[[nodiscard]] Error check_isr_proposal(const ClusterState& cluster, const LeaderAndIsr& state,
                                       const wire::AlterPartitionRequest::Partition& proposal);

[[nodiscard]] wire::AlterPartitionResponse change_isrs(Decision& decision,
                                                       const wire::AlterPartitionRequest& request);

}  // namespace brokerlab
