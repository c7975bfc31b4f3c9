// How brokers join and leave a KRaft cluster: registration, heartbeats, fencing and controlled
// shutdown. metadata/cluster_image.h has the states of a registration.
// Kafka: ClusterControlManager and BrokerHeartbeatManager.
#pragma once
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/wire/broker_heartbeat.h"
#include "brokerd/wire/broker_registration.h"

namespace brokerlab::kraft {

// Sessions are not in the log. So a controller that becomes active gives each unfenced broker a
// whole new one, even if that broker died long ago.
void start_sessions(ActiveState& state, Instant now);
[[nodiscard]] std::optional<Instant> session_deadline(const ControllerContext& controller,
                                                      const BrokerSession& session);

[[nodiscard]] wire::BrokerRegistrationResponse register_broker(
    ControllerResult& result, const wire::BrokerRegistrationRequest& request);
[[nodiscard]] wire::BrokerHeartbeatResponse take_heartbeat(
    ControllerResult& result, const wire::BrokerHeartbeatRequest& request);
// Each broker gets a batch of its own. It returns false if no session has expired.
bool end_one_expired_session(ControllerResult& result);
[[nodiscard]] wire::UnregisterBrokerResponse unregister_broker(
    ControllerResult& result, const wire::UnregisterBrokerRequest& request);

}  // namespace brokerlab::kraft
