// From a request's bytes to its handler. As in Kafka, a request that cannot be understood gets no
// reply: its connection is closed, and nothing else is harmed.
#pragma once
#include <vector>

#include "brokerd/api/call.h"

namespace brokerlab::api {

void dispatch(Services services, Bytes frame, Responder responder);

// Each is defined beside its handlers.
using Routes = std::vector<Route>;
[[nodiscard]] Routes produce_routes();
[[nodiscard]] Routes producer_id_routes();
[[nodiscard]] Routes fetch_routes();
[[nodiscard]] Routes offset_routes();
[[nodiscard]] Routes metadata_routes();
[[nodiscard]] Routes topic_routes();
[[nodiscard]] Routes topic_change_routes();
[[nodiscard]] Routes storage_routes();
[[nodiscard]] Routes config_routes();
[[nodiscard]] Routes replica_routes();
[[nodiscard]] Routes controller_routes();
[[nodiscard]] Routes group_member_routes();
[[nodiscard]] Routes group_offset_routes();
[[nodiscard]] Routes group_admin_routes();

}  // namespace brokerlab::api
