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

// For good, with all that this process starts afterwards. It must have only one thread.
void enter_own_network();

// What `broker` must take kKafkaHost to be.
[[nodiscard]] std::string address_seen_by(BrokerId broker);

// A script for nft, which replaces the last with the cuts of the cluster's fault table.
[[nodiscard]] std::string firewall_rules(const Snapshot& cluster);

}  // namespace brokerlab::lab
