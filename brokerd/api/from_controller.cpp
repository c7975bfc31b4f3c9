// LeaderAndIsr, StopReplica and UpdateMetadata: the controller's orders.
#include "brokerd/api/dispatch.h"
#include "brokerd/coordinator/group_coordinator.h"

namespace brokerlab::api {
namespace {

// A new log needs its topic's settings, which come from the registry and not with the request.
void handle_leader_and_isr(Services services, Call<wire::LeaderAndIsrRequest>::Pointer call) {
  std::vector<std::string> new_topics;
  for (const auto& topic : call->request.topics) {
    const auto is_new = [&](const auto& state) {
      return !services.replicas.has_log({topic.name, state.index});
    };
    if (std::ranges::any_of(topic.partitions, is_new)) new_topics.push_back(topic.name);
  }
  const auto obey = [services, call] {
    call->reply(services.replicas.assume_roles(call->request));
    services.groups.react_to(call->request);
  };
  new_topics.empty() ? obey() : services.configs.load_topics(new_topics, obey);
}

void handle_stop_replica(Services services, Call<wire::StopReplicaRequest>::Pointer call) {
  call->reply(services.replicas.stop_replicas(call->request));
  services.groups.react_to(call->request);
}

void handle_update_metadata(Services services, Call<wire::UpdateMetadataRequest>::Pointer call) {
  const Error error = services.replicas.update_metadata(call->request);
  if (error == Error::kNone) services.groups.react_to(call->request);
  call->reply({error});
}

}  // namespace

Routes replica_routes() {
  return {route(handle_leader_and_isr), route(handle_stop_replica), route(handle_update_metadata)};
}

}  // namespace brokerlab::api
