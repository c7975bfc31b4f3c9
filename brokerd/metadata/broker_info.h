// A registered broker, and where to reach it.
#pragma once
#include <optional>
#include <string>

#include "brokerd/base/ids.h"
#include "brokerd/base/listener_address.h"

namespace brokerlab {

struct BrokerInfo {
  BrokerId id = kNoBroker;
  BrokerEpoch epoch = kNoBrokerEpoch;  // It is higher each time the broker registers.
  Endpoint endpoint;                   // That of its first listener.
  std::optional<std::string> rack;
  ListenerAddresses listeners;  // All that it advertises.
  bool operator==(const BrokerInfo&) const = default;
};

// Whether a request names an earlier registration of a broker. A request with -1 names none.
[[nodiscard]] inline bool is_stale(BrokerEpoch named, BrokerEpoch present) {
  return named != kNoBrokerEpoch && named < present;
}

}  // namespace brokerlab
