// Editing the fault table, describing it, and noting which event made a session silent.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// Throws Refused if the table would overflow.
void change_faults(Context& context, const std::function<void(shm::FaultTable&)>& change);

// Adds the fault, and removes any fault that contradicts it. A cut that is there already keeps its
// first cause.
void put_fault(shm::FaultTable& table, const shm::Fault& fault);

// Removes the faults that name any of these brokers.
void lift_faults(shm::FaultTable& table, const BrokerList& brokers);

// Call it before silencing a broker: the expiry of its session will then name `cause`.
void blame_silence(Context& context, const Snapshot& cluster, BrokerId broker, EventId cause);

// The cluster's controllers, as the fault table needs them.
[[nodiscard]] shm::Voters voters_of(const Snapshot& cluster);

// A phrase for each of the node's faults, such as "inbound connections dropped".
[[nodiscard]] std::vector<std::string> describe_faults(const shm::FaultTable& table, BrokerId node,
                                                       const shm::Voters& voters = {});
// For any kind of fault except a cut or a delay.
[[nodiscard]] std::string describe_fault(const shm::Fault& fault);

// In the order of shm::Fault::Action.
[[nodiscard]] const std::vector<std::string>& trap_action_names();

}  // namespace brokerlab::lab
