// The part of a replayed cluster that only KRaft mode has: the voters' roles and votes, and which
// brokers are fenced. No-ops leave no event, so a replay does not know where a metadata log ends.
#pragma once
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// `subject` is the node that the event is about, and `actor` the node that has recorded it.
void replay_quorum(Snapshot& cluster, const JournalEntry& entry, BrokerStatus& subject,
                   BrokerStatus& actor, Duration session);

// Sessions live only in the active controller's memory, so they go when it does.
void depose_absent_controller(Snapshot& cluster);

}  // namespace brokerlab::lab
