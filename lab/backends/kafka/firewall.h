// The network of a run on Kafka: a namespace with only a loopback device, where nftables makes the
// cuts. A rule must tell who opened a connection, and a JVM cannot be given a source address. So
// every broker advertises "localhost", which each JVM resolves to an address of its own: a packet's
// address then names the opener, and its port the acceptor.
#pragma once
#include <string>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

inline constexpr const char* kKafkaHost = "localhost";
inline constexpr int kZooKeeperPort = 2181;  // As in Witness.java.

// The change is permanent, and applies to every process that this one starts afterwards. This
// process must have only one thread.
void enter_own_network();

// The address to which `broker` must resolve kKafkaHost.
[[nodiscard]] std::string address_seen_by(BrokerId broker);

// A script for nft that replaces the previous rules with the cuts in the cluster's fault table.
[[nodiscard]] std::string firewall_rules(const Snapshot& cluster);

}  // namespace brokerlab::lab
