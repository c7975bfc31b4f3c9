// A broker takes the requests that only the active controller can grant, and passes each on in an
// Envelope. It replies when the controller has, which may be before it has replayed the change
// itself. Kafka: ForwardingManager.
#pragma once
#include <functional>

#include "brokerd/api/call.h"
#include "brokerd/kraft/broker/controller_channel.h"
#include "brokerd/wire/create_topics.h"

namespace brokerlab::kraft {

// `channel` must outlive the routes. It holds at most one of these requests for each connection.
[[nodiscard]] api::Routes forwarding_routes(ControllerChannel& channel);

// For a topic that the broker wants itself.
void forward_creation(ControllerChannel& channel, const wire::CreateTopicsRequest& request,
                      std::function<void(wire::CreateTopicsResponse)> done);

}  // namespace brokerlab::kraft
