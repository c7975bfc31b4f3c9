// What the lab can tell from outside about the controllers of a cluster in KRaft mode.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

void require_kraft(const Snapshot& cluster);  // Throws Refused in ZooKeeper mode.

// Throws Refused if one of these is only a controller. Kafka would say that it is not registered.
void refuse_controllers_as_replicas(const Snapshot& cluster, const BrokerList& replicas);

// True if a fault delays what the node sends by at least the timer that `key` sets. A request with
// that timeout is then given up before it has left.
[[nodiscard]] bool is_delayed_past(const Snapshot& cluster, const BrokerStatus& node,
                                   const std::string& key);

// True if the active controller runs, and a majority of the voters runs and can fetch from it.
[[nodiscard]] bool has_working_controller(const Snapshot& cluster);
// True if some running voter and a majority of the voters can connect to each other.
[[nodiscard]] bool can_elect_controller(const Snapshot& cluster);
// Why the metadata cannot change until somebody starts a controller or heals a fault. It is a
// clause, such as "only 1 of the 3 controllers runs, and a majority is 2". With ZooKeeper there is
// none.
[[nodiscard]] std::optional<std::string> quorum_obstacle(const Snapshot& cluster);
// Why this node's requests to the active controller get no answer, as a clause.
[[nodiscard]] std::optional<std::string> obstacle_to_controller(const Snapshot& cluster,
                                                                const BrokerStatus& node);

// True if the broker has a new process, which cannot register until its old session has ended.
[[nodiscard]] bool waits_for_old_session(const BrokerStatus& broker);
// True if the broker runs with a registration that the active controller does not have. It never
// registers again by itself.
[[nodiscard]] bool has_lost_registration(const Snapshot& cluster, const BrokerStatus& broker);
// True if the stopped node remembers another leader for the present epoch, and so would halt again.
// That is only possible after controllers have lost their disks.
[[nodiscard]] bool remembers_other_leader(const Snapshot& cluster, const BrokerStatus& node);
// True if the node knows that every change in the snapshot is committed, and so has replayed it.
[[nodiscard]] bool has_replayed_changes(const Snapshot& cluster, const BrokerStatus& node);

// "leader", "follower", "candidate" and so on. A node that has no vote is an "observer".
[[nodiscard]] const char* quorum_role_name(const BrokerStatus& node, const QuorumView& view);

}  // namespace brokerlab::lab
