#include "brokerd/api/dispatch.h"

namespace brokerlab::api {

Dispatcher::Dispatcher(Services services, const Routes& mode_routes)
    : Router(services.broker.platform.tap, services.broker.cluster_id) {
  for (const Routes& routes :
       {produce_routes(), producer_id_routes(), fetch_routes(), offset_routes(), metadata_routes(),
        topic_routes(), topic_change_routes(), storage_routes(), config_routes(),
        controller_routes(), group_member_routes(), group_offset_routes(), group_admin_routes(),
        mode_routes}) {
    for (const Route& each : routes) add({each.api, std::bind_front(each.serve, services)});
  }
}

}  // namespace brokerlab::api
