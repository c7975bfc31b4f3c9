// A broker's first steps in the registry.
#pragma once
#include <functional>
#include <optional>
#include <string>

#include "brokerd/metadata/znodes.h"
#include "brokerd/seam/platform.h"

namespace brokerlab {

// Makes the top-level znodes and the cluster id, unless another broker has. Gives that id.
void find_or_found_cluster(Platform platform, const std::function<void(const std::string&)>& done);

struct RegistrationResult {
  std::optional<BrokerEpoch> epoch;
  std::string refusal;  // Why there is no epoch.
};

// Creates the ephemeral node /brokers/ids/ID. As long as that exists, the broker counts as alive.
// If an earlier process's session still holds it, Kafka does not wait: the broker exits.
void register_broker(Platform platform, const BrokerInfo& self, EventId cause,
                     const std::function<void(const RegistrationResult&)>& done);

}  // namespace brokerlab
