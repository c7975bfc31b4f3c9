#include "brokerd/zookeeper/handlers.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/stop_replica.h"
#include "brokerd/wire/update_metadata.h"
#include "brokerd/zookeeper/failover.h"

namespace brokerlab::zookeeper {
namespace {

using api::Call;
using api::Services;

// A controller that was paused or cut off may not know that it has been replaced. So a broker obeys
// no controller whose epoch is lower than one that it has obeyed before.
Error check_controller(BrokerContext& broker, const auto& request) {
  if (is_stale(request.broker_epoch, broker.epoch)) return Error::kStaleBrokerEpoch;
  if (request.controller_epoch < broker.controller_epoch) {
    broker.platform.journal.record(
        {.what = event::ControllerFenced{},
         .broker = request.controller,
         .text = fmt::format("Broker {} ignores a request from broker {}: it has controller epoch "
                             "{}, and the newest is {}.",
                             broker.id, request.controller, request.controller_epoch,
                             broker.controller_epoch)});
    return Error::kStaleControllerEpoch;
  }
  broker.controller_epoch = request.controller_epoch;
  return Error::kNone;
}

std::vector<RoleChange> role_changes_in(const wire::LeaderAndIsrRequest& request) {
  std::vector<RoleChange> changes;
  for (const auto& topic : request.topics) {
    for (const auto& told : topic.partitions) {
      changes.push_back({.partition = {topic.name, told.index},
                         .topic_id = topic.id,
                         .state = {told.leader, told.leader_epoch, told.partition_epoch, told.isr,
                                   told.replicas, told.adding, told.removing},
                         .cause = told.cause.value_or(EventId::kNone)});
    }
  }
  return changes;
}

void obey_leader_and_isr(Services services, Call<wire::LeaderAndIsrRequest>& call) {
  const Error error = call.response.error = check_controller(services.broker, call.request);
  const std::vector<RoleChange> changes = role_changes_in(call.request);
  std::vector<Error> results =
      services.replicas.assume_roles(error == Error::kNone ? changes : std::vector<RoleChange>{});
  results.resize(changes.size(), error);
  auto result = results.begin();
  for (const auto& topic : call.request.topics) {
    auto& answers = call.response.topics.emplace_back(topic.id).partitions;
    for (const auto& told : topic.partitions) answers.push_back({told.index, *result++});
  }
  call.reply();
  for (const RoleChange& change : changes) services.groups.follow_role(change.partition);
}

// A new log needs its topic's settings, which come from the registry and not with the request.
void handle_leader_and_isr(ConfigWatcher& configs, Services services,
                           Call<wire::LeaderAndIsrRequest>::Pointer call) {
  std::vector<std::string> new_topics;
  for (const auto& topic : call->request.topics) {
    const auto is_new = [&](const auto& told) {
      return !services.replicas.has_log({topic.name, told.index});
    };
    if (std::ranges::any_of(topic.partitions, is_new)) new_topics.push_back(topic.name);
  }
  const auto obey = [services, call] { obey_leader_and_isr(services, *call); };
  new_topics.empty() ? obey() : configs.load_topics(new_topics, obey);
}

void handle_stop_replica(Services services, Call<wire::StopReplicaRequest>::Pointer call) {
  std::vector<ReplicaStop> stops;
  for (const auto& topic : call->request.topics) {
    for (const auto& told : topic.partitions) {
      stops.push_back({{topic.name, told.index},
                       told.leader_epoch,
                       told.delete_log,
                       told.cause.value_or(EventId::kNone)});
    }
  }
  call->response.error = check_controller(services.broker, call->request);
  if (call->response.error == Error::kNone) {
    const std::vector<Error> results = services.replicas.stop_replicas(stops);
    for (std::size_t i = 0; i < stops.size(); ++i) {
      const auto& [topic, index] = stops[i].partition;
      call->response.partitions.push_back({topic, index, results[i]});
    }
  }
  call->reply();
  for (const ReplicaStop& stop : stops) services.groups.follow_role(stop.partition, stop.cause);
}

std::map<BrokerId, BrokerInfo> live_brokers_in(const wire::UpdateMetadataRequest& request) {
  std::map<BrokerId, BrokerInfo> live;
  for (const auto& broker : request.live_brokers) {
    if (broker.listeners.empty()) continue;
    BrokerInfo& info = live[broker.id] = {.id = broker.id, .rack = broker.rack};
    for (const auto& listener : broker.listeners)
      info.listeners.push_back({listener.name, {listener.host, listener.port}});
    info.endpoint = info.listeners.front().endpoint;
  }
  return live;
}

void handle_update_metadata(BrokerInfo& last_controller, Services services,
                            Call<wire::UpdateMetadataRequest>::Pointer call) {
  const Error error = check_controller(services.broker, call->request);
  if (error != Error::kNone) return call->reply({error});
  MetadataCache& cache = services.broker.metadata;
  cache.set_brokers(call->request.controller, live_brokers_in(call->request));
  if (const BrokerInfo* const controller = cache.find(cache.controller()))
    last_controller = *controller;
  std::vector<TopicPartition> changed;
  std::set<TopicPartition> deleted;
  for (const auto& topic : call->request.topics) {
    for (const auto& told : topic.partitions) {
      const TopicPartition id{topic.name, told.index};
      changed.push_back(id);
      if (told.leader == wire::kLeaderDuringDelete) {
        deleted.insert(id);
        cache.remove_partition(id, topic.id);
      } else {
        cache.set_partition(
            id, topic.id,
            {{told.leader, told.leader_epoch, told.partition_epoch, told.isr, told.replicas},
             told.offline_replicas});
      }
    }
  }
  services.replicas.on_metadata_changed(changed);
  services.groups.forget_offsets_of(deleted);
  call->reply();
}

wire::ControlledShutdownResponse controller_moved(const wire::ControlledShutdownRequest&) {
  return {Error::kStaleControllerEpoch};
}

void handle_controlled_shutdown(Services services,
                                Call<wire::ControlledShutdownRequest>::Pointer call) {
  api::ask_controller(services, call, call->request.cause.value_or(EventId::kNone),
                      shut_down_broker, controller_moved);
}

}  // namespace

api::Routes mode_routes(ConfigWatcher& configs, BrokerInfo& last_controller) {
  return {api::route_to<wire::LeaderAndIsrRequest>(
              std::bind_front(handle_leader_and_isr, std::ref(configs))),
          api::route(handle_stop_replica),
          api::route_to<wire::UpdateMetadataRequest>(
              std::bind_front(handle_update_metadata, std::ref(last_controller))),
          api::route(handle_controlled_shutdown)};
}

}  // namespace brokerlab::zookeeper
