// The settings about listeners, read as Kafka reads them. conflicts.cpp checks how they fit
// together.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/listener_address.h"
#include "brokerd/config/properties.h"

namespace brokerlab {

inline constexpr const char* kPlaintext = "PLAINTEXT";

// Reads NAME://HOST:PORT. The host may be empty, and an IPv6 address may be in brackets.
[[nodiscard]] std::optional<ListenerAddress> parse_listener(std::string_view text);
[[nodiscard]] std::string to_string(const ListenerAddress& listener);

struct Listeners {
  ListenerAddresses bound;       // The broker listens on these.
  ListenerAddresses advertised;  // It tells others to connect to these.
  std::string inter_broker;      // The listener of a peer that this broker connects to.
  // The same, for requests from and to the controller. It is `inter_broker` unless it has been set.
  // With KRaft it is the first of `of_controllers`.
  std::string control_plane;
  std::map<std::string, std::string> protocols;  // By listener: PLAINTEXT, SSL, and so on.
  std::vector<std::string> of_controllers;  // controller.listener.names. Only KRaft mode reads it.

  [[nodiscard]] bool is_for_controllers(const ListenerAddress& listener) const {
    return std::ranges::count(of_controllers, listener.name) > 0;
  }
};

// An entry that cannot be read is left out.
[[nodiscard]] Listeners read_listeners(const Properties& settings);

// The controllers of a KRaft cluster. Kafka 4's own files name no voters, but only an address at
// which to ask for them. If that is this node's own address, it is the only voter.
[[nodiscard]] std::map<BrokerId, Endpoint> read_voters(const Properties& settings);

}  // namespace brokerlab
