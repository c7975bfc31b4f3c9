// A listener is one of a broker's ports, with a name. Brokers that have several can give clients in
// different networks different addresses.
#pragma once
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab {

struct ListenerAddress {
  std::string name;  // In capitals.
  Endpoint endpoint;
  bool operator==(const ListenerAddress&) const = default;
};
using ListenerAddresses = std::vector<ListenerAddress>;

// Null if there is no listener with that name.
[[nodiscard]] inline const Endpoint* find_listener(const ListenerAddresses& listeners,
                                                   std::string_view name) {
  const auto found = std::ranges::find(listeners, name, &ListenerAddress::name);
  return found == listeners.end() ? nullptr : &found->endpoint;
}

}  // namespace brokerlab
