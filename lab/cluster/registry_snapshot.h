// How every back end of ZooKeeper mode gets its metadata: from the registry's tree.
#pragma once
#include <set>

#include "lab/cluster/snapshot.h"
#include "shm/tree.h"

namespace brokerlab::lab {

[[nodiscard]] Snapshot recorded_snapshot(const shm::Tree& registry);

// `seen` are the brokers that the back end knows, in order of id. The snapshot has those that are
// registered, and afterwards it has both.
void add_brokers(Snapshot& cluster, std::vector<BrokerStatus> seen);

// Gives each session to its broker, or puts it into `client_sessions`. The snapshot must have its
// brokers' views, its clients and its faults. `renewed_by_gateway` are the sessions of the programs
// that the gateway still hears from.
void add_sessions(Snapshot& cluster, const shm::Tree& registry,
                  const std::vector<shm::SessionStatus>& sessions,
                  const std::set<shm::SessionId>& renewed_by_gateway = {});

// Null if that client has none. If it has several, this is the newest.
[[nodiscard]] const ClientSessionStatus* session_of(const Snapshot& cluster,
                                                    const ZnodeClientStatus& client);
// True if it runs, and no cut keeps it from the registry.
[[nodiscard]] bool beats(const Snapshot& cluster, const ZnodeClientStatus& client);
// True if it beats, and has still to handle an answer, a notification or the end of its session.
[[nodiscard]] bool is_about_to_act(const Snapshot& cluster, const ZnodeClientStatus& client);

}  // namespace brokerlab::lab
