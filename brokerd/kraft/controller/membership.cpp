#include "brokerd/kraft/controller/membership.h"

#include <fmt/core.h>

#include <algorithm>

namespace brokerlab::kraft {
namespace {

void begin_occasion(ControllerResult& result, Occasion occasion, BrokerId broker,
                    std::string_view verb, std::string_view reason = "") {
  result.origin.occasion = occasion;
  result.origin.broker = broker;
  result.summary =
      fmt::format("{} broker {}{}{}", verb, broker, reason.empty() ? "" : ", because ", reason);
}

// The broker leaves every ISR, even as its last member. It leaves the ELRs too if it is distrusted.
void leave_isrs(ControllerResult& result, BrokerId broker, bool is_distrusted = false) {
  for (const PartitionImage* partition : result.image.metadata().partitions()) {
    const LeaderAndIsr& state = *partition->state;
    if (!contains(state.isr, broker) && !(is_distrusted && contains(state.elr, broker))) continue;
    PartitionGoal goal(*partition);
    goal.isr = without(state.isr, broker);
    goal.election = result.usual_election(partition->id.topic);
    if (is_distrusted) goal.distrusted = broker;
    result.change(*partition, goal, broker);
  }
}

void fence_broker(ControllerResult& result, BrokerId broker) {
  leave_isrs(result, broker);
  result.add(record::BrokerRegistrationChange{.broker = broker,
                                              .epoch = result.image.registration(broker)->epoch,
                                              .fencing = record::Fencing::kFence});
  result.sessions[broker].hand_over_offset.reset();
}

void unfence_broker(ControllerResult& result, const Registration& broker) {
  begin_occasion(result, Occasion::kUnfencing, broker.broker, "unfence");
  result.add(record::BrokerRegistrationChange{
      .broker = broker.broker, .epoch = broker.epoch, .fencing = record::Fencing::kUnfence});
  for (const PartitionImage* partition : result.image.metadata().partitions()) {
    if (partition->leader() != kNoBroker) continue;
    PartitionGoal goal(*partition);
    goal.election = result.usual_election(partition->id.topic);
    result.change(*partition, goal);
  }
}

// It gives up every leadership, whether or not there is a successor.
void begin_controlled_shutdown(ControllerResult& result, const Registration& broker) {
  begin_occasion(result, Occasion::kControlledShutdown, broker.broker,
                 "move all leaderships away from");
  if (!broker.is_shutting_down) {
    result.add(record::BrokerRegistrationChange{
        .broker = broker.broker, .epoch = broker.epoch, .is_shutting_down = true});
  }
  leave_isrs(result, broker.broker);
  result.sessions[broker.broker].hand_over_offset = result.next_offset() + -1;
}

bool leads_a_partition(const ClusterImage& image, BrokerId broker) {
  return std::ranges::any_of(image.metadata().partitions(),
                             [&](const PartitionImage* each) { return each->leader() == broker; });
}

// The broker must stay until the others know that they lead, or its clients would find no leader.
bool others_have_replayed(const ControllerResult& result, Offset offset) {
  return std::ranges::all_of(result.sessions, [&](const auto& each) {
    const auto& [broker, session] = each;
    const bool counts =
        result.image.metadata().brokers.contains(broker) && !session.hand_over_offset;
    return !counts || session.metadata_offset >= offset;
  });
}

// It returns whether the broker may exit now.
bool continue_shutdown(ControllerResult& result, const Registration& broker) {
  if (broker.is_fenced) return true;
  const std::optional<Offset> hand_over = result.sessions[broker.broker].hand_over_offset;
  if (leads_a_partition(result.image, broker.broker)) {
    if (!hand_over) begin_controlled_shutdown(result, broker);
    return false;
  }
  if (hand_over && !others_have_replayed(result, *hand_over)) return false;
  begin_occasion(result, Occasion::kRelease, broker.broker, "fence",
                 "it is stopping and leads nothing");
  fence_broker(result, broker.broker);
  return true;
}

bool has_expired(const ControllerResult& result, const BrokerSession& session) {
  const std::optional<Instant> deadline = session_deadline(result.controller, session);
  return deadline && *deadline < result.controller.platform.clock.now();
}

Error check_registration(const ControllerResult& result,
                         const wire::BrokerRegistrationRequest& request) {
  if (request.cluster_id != result.controller.cluster_id) return Error::kInconsistentClusterId;
  const Registration* const old = result.image.registration(request.broker);
  if (old != nullptr && old->incarnation != request.incarnation) {
    // The controller cannot tell a restart from a second process with the same id.
    const BrokerSession& session = result.sessions[request.broker];
    if (session.last_heartbeat && !has_expired(result, session))
      return Error::kDuplicateBrokerRegistration;
  }
  if (request.is_migrating) return Error::kBrokerIdNotRegistered;
  if (request.broker < BrokerId{0} || request.listeners.empty() || request.directories.empty())
    return Error::kInvalidRegistration;
  for (const auto& [id, other] : result.image.registrations()) {
    const auto is_taken = [&other = other](const Uuid& each) { return other.has_directory(each); };
    if (id != request.broker && std::ranges::any_of(request.directories, is_taken))
      return Error::kInvalidRegistration;
  }
  return Error::kNone;
}

}  // namespace

void start_sessions(ActiveState& state, Instant now) {
  for (const auto& [id, broker] : state.image.metadata().brokers)
    state.sessions[id].last_heartbeat = now;
}

std::optional<Instant> session_deadline(const ControllerContext& controller,
                                        const BrokerSession& session) {
  if (!session.last_heartbeat) return std::nullopt;
  return *session.last_heartbeat + controller.settings.milliseconds("broker.session.timeout.ms");
}

wire::BrokerRegistrationResponse register_broker(ControllerResult& result,
                                                 const wire::BrokerRegistrationRequest& request) {
  if (const Error error = check_registration(result, request); error != Error::kNone)
    return {.error = error};
  record::RegisterBroker next{.broker = request.broker,
                              .incarnation = request.incarnation,
                              .epoch = BrokerEpoch{raw(result.next_offset())},
                              .listeners = request.listeners,
                              .features = request.features,
                              .rack = request.rack,
                              .directories = request.directories};
  const Registration* const old = result.image.registration(request.broker);
  // Only a clean stop writes the broker epoch down. So a kill, a power cut and a wipe look alike.
  const bool is_retry = old != nullptr && old->incarnation == request.incarnation;
  const bool is_unclean = old != nullptr && !is_retry && old->epoch != request.previous_epoch;
  begin_occasion(result, is_unclean ? Occasion::kUncleanRegistration : Occasion::kRegistration,
                 request.broker, "register");
  if (is_retry) {  // The first reply was lost.
    next.epoch = old->epoch;
    next.is_fenced = old->is_fenced;
    next.is_shutting_down = old->is_shutting_down;
  } else {
    leave_isrs(result, request.broker, is_unclean || old == nullptr);
    result.sessions[request.broker] = {};
  }
  result.add(next);
  return {.broker_epoch = next.epoch};
}

wire::BrokerHeartbeatResponse take_heartbeat(ControllerResult& result,
                                             const wire::BrokerHeartbeatRequest& request) {
  if (!result.is_registered_as(request.broker, request.broker_epoch))
    return {.error = Error::kStaleBrokerEpoch};
  const Registration& broker = *result.image.registration(request.broker);
  BrokerSession& session = result.sessions[request.broker];
  session.last_heartbeat = result.controller.platform.clock.now();
  session.metadata_offset = request.metadata_offset;

  wire::BrokerHeartbeatResponse response{.is_caught_up = request.metadata_offset >= broker.offset};
  if (request.wants_shut_down || session.hand_over_offset) {
    response.should_shut_down = continue_shutdown(result, broker);
  } else if (broker.is_fenced && !request.wants_fence && response.is_caught_up) {
    unfence_broker(result, broker);
  } else if (!broker.is_fenced && request.wants_fence) {
    begin_occasion(result, Occasion::kRelease, request.broker, "fence", "it has asked for that");
    fence_broker(result, request.broker);
  }
  response.is_fenced = broker.is_fenced;
  return response;
}

bool end_one_expired_session(ControllerResult& result) {
  const ControllerContext& controller = result.controller;
  for (auto& [broker, session] : result.sessions) {
    if (!has_expired(result, session)) continue;
    const Duration deadline = session_deadline(controller, session)->time_since_epoch();
    session.last_heartbeat.reset();
    result.origin.cause = controller.platform.journal.cause_of_silence(broker, controller.id);
    result.origin.deadline_us = deadline / std::chrono::microseconds{1};
    begin_occasion(result, Occasion::kSessionExpiry, broker, "fence", "its session has expired");
    fence_broker(result, broker);  // Kafka writes the record even if the broker is fenced already.
    return true;
  }
  return false;
}

wire::UnregisterBrokerResponse unregister_broker(ControllerResult& result,
                                                 const wire::UnregisterBrokerRequest& request) {
  const Registration* const broker = result.image.registration(request.broker);
  if (broker == nullptr) {
    return {.error = Error::kBrokerIdNotRegistered,
            .error_message = fmt::format("Broker {} is not registered.", request.broker)};
  }
  begin_occasion(result, Occasion::kUnregistration, request.broker, "unregister");
  leave_isrs(result, request.broker);
  result.add(record::UnregisterBroker{request.broker, broker->epoch});
  result.sessions.erase(request.broker);
  return {};
}

}  // namespace brokerlab::kraft
