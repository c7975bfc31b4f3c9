// Requests that only the controller can grant. Each is one rule of brokerd/controller.
#include "brokerd/api/dispatch.h"
#include "brokerd/api/whole_refusal.h"
#include "brokerd/controller/isr_change.h"
#include "brokerd/controller/leader_balance.h"
#include "brokerd/controller/producer_id_blocks.h"
#include "brokerd/controller/reassignment.h"

namespace brokerlab::api {
namespace {

template <class Request>
typename Request::Response not_controller(const Request& /*request*/) {
  return {.error = Error::kNotController};
}

// Admin clients look at each partition's error, not at the request's.
wire::ElectLeadersResponse no_elections(const wire::ElectLeadersRequest& request) {
  wire::ElectLeadersResponse response = refuse_whole(request, Error::kNotController);
  if (request.topics) response.error = Error::kNone;
  return response;
}

void handle_alter_partition(Services services, Call<wire::AlterPartitionRequest>::Pointer call) {
  ask_controller(services, call, EventId::kNone, change_isrs, not_controller);
}

void handle_elect_leaders(Services services, Call<wire::ElectLeadersRequest>::Pointer call) {
  const wire::ElectionType type = call->request.type;
  if (type != wire::ElectionType::kPreferred && type != wire::ElectionType::kUnclean) {
    return call->reply(refuse_whole(call->request, Error::kUnknownServerError));
  }
  ask_controller(services, call, call->request.cause.value_or(EventId::kNone), elect_on_request,
                 no_elections);
}

void handle_reassign(Services services,
                     Call<wire::AlterPartitionReassignmentsRequest>::Pointer call) {
  ask_controller(services, call, call->request.cause.value_or(EventId::kNone), reassign,
                 not_controller);
}

void handle_list_reassignments(Services services,
                               Call<wire::ListPartitionReassignmentsRequest>::Pointer call) {
  ask_controller(services, call, EventId::kNone, list_reassignments, not_controller);
}

void handle_allocate_producer_ids(Services services,
                                  Call<wire::AllocateProducerIdsRequest>::Pointer call) {
  ask_controller(services, call, EventId::kNone, allocate_producer_ids, not_controller);
}

}  // namespace

Routes controller_routes() {
  return {route(handle_alter_partition).up_to(2), route(handle_elect_leaders),
          route(handle_reassign), route(handle_list_reassignments),
          route(handle_allocate_producer_ids)};
}

}  // namespace brokerlab::api
