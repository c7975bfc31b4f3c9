// FindCoordinator, JoinGroup, SyncGroup, Heartbeat and LeaveGroup: a member's life in its group.
#include "brokerd/api/dispatch.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/transactions/transaction_coordinator.h"

namespace brokerlab::api {
namespace {

// For a request that only a member can send.
GroupCoordinator::Lookup find_group_of_member(Services services, const std::string& id) {
  if (id.empty()) return {Error::kInvalidGroupId};
  GroupCoordinator::Lookup found = services.groups.find(id);
  if (found.error == Error::kNone && found.group == nullptr) found.error = Error::kUnknownMemberId;
  return found;
}

void handle_find_coordinator(Services services, Call<wire::FindCoordinatorRequest>::Pointer call) {
  switch (call->request.type) {
    case wire::CoordinatorType::kGroup:
      return call->reply(
          services.groups.topic().locate(call->request.key, call->responder.listener()));
    case wire::CoordinatorType::kTransaction:
      return call->reply(
          services.transactions.topic().locate(call->request.key, call->responder.listener()));
  }
  call->reply({.error = Error::kInvalidRequest, .error_message = "No such kind of coordinator."});
}

GroupCoordinator::Lookup find_group_to_join(Services services,
                                            const wire::JoinGroupRequest& request) {
  if (request.group.empty()) return {Error::kInvalidGroupId};
  // Kafka 4 checks the session timeout first, and looks for the group only then.
  const auto found = services.groups.find(request.group);
  if (found.error != Error::kNone && !services.broker.is_kraft()) return found;
  const Settings& settings = services.broker.settings;
  if (request.session_timeout_ms < settings.number("group.min.session.timeout.ms") ||
      request.session_timeout_ms > settings.number("group.max.session.timeout.ms")) {
    return {Error::kInvalidSessionTimeout};
  }
  return request.member_id.empty() ? services.groups.find_or_create(request.group)
                                   : find_group_of_member(services, request.group);
}

void handle_join_group(Services services, Call<wire::JoinGroupRequest>::Pointer call) {
  const wire::JoinGroupRequest request =
      std::move(call->request);  // A parked call need not keep it.
  const auto reply = [call](wire::JoinGroupResponse answer) {
    if (call->version() < 7 && !answer.protocol) answer.protocol = "";
    call->reply(std::move(answer));
  };
  const auto found = find_group_to_join(services, request);
  if (found.error != Error::kNone) {
    const bool is_about_coordinator =
        found.error == Error::kNotCoordinator || found.error == Error::kCoordinatorLoadInProgress;
    const bool names_member = !services.broker.is_kraft() || !is_about_coordinator;
    return reply({.error = found.error, .member_id = names_member ? request.member_id : ""});
  }
  services.broker.platform.tap.note_client(TapNote::Kind::kOutsideJoin,
                                           call->header.client_id.value_or(""),
                                           tap_subject_of_group(request.group));
  found.group->membership.join({request, call->version(), call->header.client_id.value_or(""),
                                "/" + call->responder.client_host()},
                               reply);
}

void handle_sync_group(Services services, Call<wire::SyncGroupRequest>::Pointer call) {
  const wire::SyncGroupRequest request = std::move(call->request);
  if (call->version() >= 5 && !(request.protocol_type && request.protocol)) {
    return call->reply({.error = Error::kInconsistentGroupProtocol});
  }
  const auto found = find_group_of_member(services, request.group);
  // The rebalance that the member is in ended when the old coordinator was replaced.
  if (found.error == Error::kCoordinatorLoadInProgress && !services.broker.is_kraft()) {
    return call->reply({.error = Error::kRebalanceInProgress});
  }
  if (found.error != Error::kNone) return call->reply({.error = found.error});
  found.group->membership.sync(
      request, [call](wire::SyncGroupResponse answer) { call->reply(std::move(answer)); });
}

void handle_heartbeat(Services services, Call<wire::HeartbeatRequest>::Pointer call) {
  const auto found = find_group_of_member(services, call->request.group);
  // No session runs while the group is being loaded, so the member may continue to read.
  if (found.error == Error::kCoordinatorLoadInProgress) return call->reply();
  if (found.error != Error::kNone) return call->reply({.error = found.error});
  call->reply({.error = found.group->membership.heartbeat(call->request.member)});
}

void handle_leave_group(Services services, Call<wire::LeaveGroupRequest>::Pointer call) {
  const auto found = find_group_of_member(services, call->request.group);
  if (found.home == nullptr) return call->reply({.error = found.error});
  if (call->version() <= 2) call->request.members = {{call->request.member_id}};
  for (const auto& leaver : call->request.members) {
    const Error error =
        found.group != nullptr ? found.group->membership.leave(leaver) : found.error;
    call->response.members.push_back({leaver.id, leaver.instance_id, error});
    if (call->version() <= 2) call->response.error = error;
  }
  call->reply();
}

}  // namespace

Routes group_member_routes() {
  return {route(handle_find_coordinator), route(handle_join_group), route(handle_sync_group),
          route(handle_heartbeat), route(handle_leave_group)};
}

}  // namespace brokerlab::api
