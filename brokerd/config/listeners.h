// The settings about listeners, read as Kafka reads them. conflicts.cpp checks how they fit
// together.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>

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
  std::string control_plane;
  std::map<std::string, std::string> protocols;  // By listener: PLAINTEXT, SSL, and so on.
};

// An entry that cannot be read is left out.
[[nodiscard]] Listeners read_listeners(const Properties& settings);

}  // namespace brokerlab
