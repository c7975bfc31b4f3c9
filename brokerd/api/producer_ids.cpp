// InitProducerId. Any broker answers an idempotent producer, from the block of ids that the
// controller has given it. A transactional producer must ask its coordinator.
#include "brokerd/wire/producer_ids.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/transactions/transaction_coordinator.h"

namespace brokerlab::api {
namespace {

void init_transactional_producer(Services services,
                                 Call<wire::InitProducerIdRequest>::Pointer call) {
  const wire::InitProducerIdRequest& request = call->request;
  std::optional<ProducerEpoch> claimed;
  if (request.producer_id != kNoProducerId) claimed = {request.producer_id, request.producer_epoch};
  services.transactions.init_producer(
      *request.transactional_id, claimed, request.transaction_timeout_ms,
      [call](Error error, ProducerEpoch given) {
        if (error == Error::kProducerFenced && call->version() < 4)
          error = Error::kInvalidProducerEpoch;
        call->reply({.error = error, .producer_id = given.id, .producer_epoch = given.epoch});
      });
}

void handle_init_producer_id(Services services, Call<wire::InitProducerIdRequest>::Pointer call) {
  const wire::InitProducerIdRequest& request = call->request;
  if (request.transactional_id == "" ||
      (request.producer_id == -1) != (request.producer_epoch == -1)) {
    return call->reply({.error = Error::kInvalidRequest});
  }
  if (request.transactional_id) return init_transactional_producer(services, call);
  services.producer_ids.take([call](std::optional<std::int64_t> id) {
    if (!id) return call->reply({.error = Error::kCoordinatorLoadInProgress});
    call->reply({.producer_id = *id, .producer_epoch = 0});
  });
}

}  // namespace

Routes producer_id_routes() { return {route(handle_init_producer_id)}; }

}  // namespace brokerlab::api
