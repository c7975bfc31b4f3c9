// InitProducerId. Any broker answers, from the block of ids that the controller has given it.
#include "brokerd/wire/producer_ids.h"

#include "brokerd/api/dispatch.h"

namespace brokerlab::api {
namespace {

void handle_init_producer_id(Services services, Call<wire::InitProducerIdRequest>::Pointer call) {
  const wire::InitProducerIdRequest& request = call->request;
  if (request.transactional_id == "" ||
      (request.producer_id == -1) != (request.producer_epoch == -1)) {
    return call->reply({.error = Error::kInvalidRequest});
  }
  if (request.transactional_id) return call->reply({.error = Error::kUnsupportedVersion});
  services.producer_ids.take([call](std::optional<std::int64_t> id) {
    if (!id) return call->reply({.error = Error::kCoordinatorLoadInProgress});
    call->reply({.producer_id = *id, .producer_epoch = 0});
  });
}

}  // namespace

Routes producer_id_routes() { return {route(handle_init_producer_id)}; }

}  // namespace brokerlab::api
