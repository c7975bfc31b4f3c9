// What real ZooKeeper has on record and what real nodes believe, as their witnesses report it. In
// a lab that runs Kafka, this takes the place of the registry and the board.
#pragma once
#include <map>
#include <string>

#include "lab/cluster/snapshot.h"
#include "shm/tree.h"

namespace brokerlab::lab {

inline constexpr const char* kZooKeeperName = "zookeeper";

// The path of a server's files, without their endings. `name` is kZooKeeperName or a broker's.
[[nodiscard]] std::string witness_stem(const std::string& lab_folder, const std::string& name);
[[nodiscard]] bool runs_kafka(const std::string& lab_folder);
// Of such a lab: true if its ZooKeeper is the lab's own registry.
[[nodiscard]] bool runs_on_registry(const std::string& lab_folder);

// Returns true if the server has brought its report up to date.
bool ask_witness(const std::string& stem);

// Whether the broker had a connection to ZooKeeper when it last reported.
[[nodiscard]] bool is_connected_to_zookeeper(const std::string& lab_folder, BrokerId broker);

// While ZooKeeper is down, this is the last tree that it reported.
[[nodiscard]] shm::Tree zookeeper_tree(const std::string& lab_folder);

// Gives the node its view. `now` is the time on the lab's clock.
void read_beliefs(const std::string& lab_folder, Instant now, BrokerStatus& broker);

// The session in which each broker was last seen to be registered. ZooKeeper's sessions have no
// names, so only this tells whose session one is after its znode has been deleted.
using BrokerSessions = std::map<BrokerId, shm::SessionId>;

// In ZooKeeper mode, it completes a snapshot that has the lab's processes, views and faults.
void add_kafka_state(const std::string& lab_folder, Snapshot& cluster,
                     BrokerSessions& registered_in);

}  // namespace brokerlab::lab
