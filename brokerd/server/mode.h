// The parts of a broker that depend on how its cluster keeps metadata.
#pragma once
#include <memory>

#include "brokerd/api/call.h"
#include "brokerd/config/broker_config.h"

namespace brokerlab {

struct Mode {
  std::unique_ptr<ControlPlane> control_plane;
  api::Routes routes;  // For the requests that only this mode has.
};

// Both arguments must outlive the result.
[[nodiscard]] Mode choose_mode(BrokerContext& broker, const BrokerConfig& config);

}  // namespace brokerlab
