// From a request's bytes to its handler. As in Kafka, a request that cannot be understood gets no
// reply: its connection is closed, and nothing else is harmed.
#pragma once
#include <map>

#include "brokerd/api/call.h"

namespace brokerlab::api {

class Dispatcher {
 public:
  // `mode_routes` are for the requests that only the cluster's mode has, such as LeaderAndIsr.
  Dispatcher(Services services, const Routes& mode_routes);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  void dispatch(Bytes frame, Responder responder) const;

 private:
  Services services_;
  std::map<wire::ApiKey, Route> routes_;
};

// Each is defined beside its handlers.
[[nodiscard]] Routes produce_routes();
[[nodiscard]] Routes producer_id_routes();
[[nodiscard]] Routes fetch_routes();
[[nodiscard]] Routes offset_routes();
[[nodiscard]] Routes metadata_routes();
[[nodiscard]] Routes topic_routes();
[[nodiscard]] Routes topic_change_routes();
[[nodiscard]] Routes storage_routes();
[[nodiscard]] Routes config_routes();
[[nodiscard]] Routes controller_routes();
[[nodiscard]] Routes group_member_routes();
[[nodiscard]] Routes group_offset_routes();
[[nodiscard]] Routes group_admin_routes();

}  // namespace brokerlab::api
