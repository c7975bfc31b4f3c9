// The parts of a broker that depend on how its cluster keeps metadata.
#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "brokerd/api/call.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/kraft/broker/control_plane.h"
#include "brokerd/wire/api_versions.h"

namespace brokerlab {

struct Mode {
  std::unique_ptr<ControlPlane> control_plane;
  api::Routes routes;  // For the requests that only this mode has.
  // These three may be empty.
  std::function<void(ReplicaManager&, GroupCoordinator&)> on_logs_open;
  std::function<void(wire::ApiVersionsResponse&)> describe_features;
  std::function<void()> keep_session_alive;
};

// The first two arguments must outlive the result. The last is set exactly in KRaft mode.
[[nodiscard]] Mode choose_mode(BrokerContext& broker, const BrokerConfig& config,
                               const std::optional<kraft::NodeParts>& node);

}  // namespace brokerlab
