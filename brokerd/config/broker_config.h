// Who a node is and where its things are, from its server.properties.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/config/cluster_mode.h"
#include "brokerd/config/listeners.h"
#include "brokerd/config/properties.h"

namespace brokerlab {

struct QuorumConfig {
  bool is_broker = false;
  bool is_controller = false;  // Exactly if it is among the voters.
  std::map<BrokerId, Endpoint> voters;
  std::string listener;               // The name of the listener at which the voters are asked.
  ListenerAddresses bound;            // A controller listens on these.
  BrokerId first_leader = kNoBroker;  // lab.quorum.first.leader
};

struct BrokerConfig {
  BrokerId id = kNoBroker;  // None if it is to come from the log folder, or be generated.
  std::optional<std::string> rack;
  Listeners listeners;  // Each has a host. The controllers' listeners are not among them.
  std::string log_dir;
  std::string lab_dir;
  Properties properties;               // The keys that Kafka knows, with checked values.
  std::vector<std::string> warnings;   // About what is ignored, or done differently from Kafka.
  std::optional<QuorumConfig> quorum;  // It is set exactly in KRaft mode.

  // The address that the lab shows and uses. If the cluster works, this machine can reach it.
  [[nodiscard]] const Endpoint& inter_broker_endpoint() const {
    if (quorum && !quorum->is_broker) return quorum->voters.at(id);
    return *find_listener(listeners.advertised, listeners.inter_broker);
  }
};

// False for a line that may be a piece of a password or a key, as after a missing backslash. No
// message may repeat any part of such a line.
[[nodiscard]] bool looks_like_setting(const PropertyLine& line);

// Throws std::runtime_error, naming the setting and what to write instead.
[[nodiscard]] BrokerConfig parse_broker_config(const Properties& properties);

}  // namespace brokerlab
