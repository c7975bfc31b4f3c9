#include "brokerd/controller/announcer.h"

#include "brokerd/controller/failover.h"
#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/stop_replica.h"

namespace brokerlab {

void Announcer::announce(Decision& decision) {
  match_channels_to_brokers(decision);
  BrokerList known;
  BrokerList newcomers;
  for (const auto& [id, channel] : channels_) {
    (decision.newcomers.contains(id) ? newcomers : known).push_back(id);
  }
  // The broker list goes first: a replica does not follow a leader that it has never heard of.
  if (!newcomers.empty()) {
    send_metadata(newcomers, cluster_.named_or_all(), decision.cause);
    send_metadata(known, {}, decision.cause);
  }
  for (const auto& [broker, partitions] : decision.roles) {
    if (channels_.contains(broker)) send_roles(broker, partitions, decision.cause);
  }
  if (decision.brokers_changed || !decision.changed.empty()) {
    send_metadata(known, decision.changed, decision.cause);
  }
  for (const auto& [broker, stops] : decision.stops) {
    if (channels_.contains(broker)) send_stops(broker, stops, decision.cause);
  }
  if (!decision.deletions_changed) return;
  for (const auto& [name, deletion] : cluster_.deletions)
    send_deletion(name, deletion, decision.cause);
}

BrokerList Announcer::undelivered() const {
  BrokerList brokers;
  for (const auto& [id, channel] : channels_) {
    if (channel.queued() > 0) brokers.push_back(id);
  }
  return brokers;
}

std::int64_t Announcer::requests_waiting() const {
  std::int64_t waiting = 0;
  for (const auto& [id, channel] : channels_)
    waiting += std::max<std::int64_t>(std::int64_t(channel.queued()) - 1, 0);
  return waiting;
}

// What was queued for a broker is dropped with its registration.
void Announcer::match_channels_to_brokers(Decision& decision) {
  std::erase_if(channels_,
                [&](const auto& entry) { return !cluster_.brokers.contains(entry.first); });
  for (const auto& [id, broker] : cluster_.brokers) {
    if (channels_.contains(id) && channels_.at(id).queued() > BrokerChannel::kQueuedMax) {
      channels_.erase(id);
      brief(decision, id);
    }
    channels_.try_emplace(id, controller_, broker);
  }
}

wire::UpdateMetadataRequest Announcer::broker_list() const {
  wire::UpdateMetadataRequest request{.controller = controller_.id,
                                      .controller_epoch = cluster_.epoch};
  for (const auto& [id, broker] : cluster_.brokers) {
    request.live_brokers.push_back(
        {id, {{broker.endpoint.port, broker.endpoint.host}}, broker.rack});
  }
  return request;
}

void Announcer::send_metadata(const BrokerList& brokers, const Decision::Partitions& partitions,
                              EventId cause) {
  if (brokers.empty()) return;
  wire::UpdateMetadataRequest request = broker_list();
  for (const TopicPartition& id : partitions) {
    const PartitionInfo* partition = cluster_.find(id);
    if (partition == nullptr || !partition->state) continue;
    const LeaderAndIsr& state = *partition->state;
    BrokerList offline = partition->replicas();
    std::erase_if(offline, [&](BrokerId replica) { return cluster_.is_online(replica); });
    auto& topic = wire::topic_entry(request.topics, id.topic);
    topic.id = cluster_.topics.at(id.topic).id;
    topic.partitions.push_back({id.index, state.controller_epoch, state.leader, state.leader_epoch,
                                state.isr, state.partition_epoch, partition->replicas(), offline});
  }
  for (const BrokerId broker : brokers) channels_.at(broker).send(request, cause);
}

void Announcer::send_roles(BrokerId broker, const Decision::Partitions& partitions, EventId cause) {
  wire::LeaderAndIsrRequest request{.controller = controller_.id,
                                    .controller_epoch = cluster_.epoch};
  std::set<BrokerId> leaders;
  for (const TopicPartition& id : partitions) {
    if (cluster_.find(id) == nullptr) continue;  // Its deletion has begun since.
    const PartitionInfo& partition = *cluster_.find(id);
    const LeaderAndIsr& state = *partition.state;
    auto& topic = wire::topic_entry(request.topics, id.topic);
    topic.id = cluster_.topics.at(id.topic).id;
    topic.partitions.push_back({.index = id.index,
                                .controller_epoch = state.controller_epoch,
                                .leader = state.leader,
                                .leader_epoch = state.leader_epoch,
                                .isr = state.isr,
                                .partition_epoch = state.partition_epoch,
                                .replicas = partition.replicas(),
                                .adding = partition.assignment.adding,
                                .removing = partition.assignment.removing,
                                .is_new = state.partition_epoch == PartitionEpoch{0},
                                .recovering = state.recovering,
                                // Ids rise, so this is the later of the two.
                                .cause = std::max(partition.cause, cause)});
    leaders.insert(state.leader);
  }
  for (const auto& [id, info] : cluster_.brokers) {
    if (leaders.contains(id))
      request.live_leaders.push_back({id, info.endpoint.host, info.endpoint.port});
  }
  channels_.at(broker).send(std::move(request), cause);
}

void Announcer::send_stops(BrokerId broker, const std::map<TopicPartition, bool>& stops,
                           EventId cause) {
  wire::StopReplicaRequest request{.controller = controller_.id,
                                   .controller_epoch = cluster_.epoch};
  for (const auto& [id, delete_log] : stops) {
    // The topic's deletion may have begun since. That tells only those that are still replicas.
    wire::StopReplicaRequest::Partition order{id.index, wire::kEpochDuringDelete, delete_log,
                                              cause};
    if (const PartitionInfo* partition = cluster_.find(id)) {
      order.leader_epoch = partition->state ? partition->state->leader_epoch : kNoLeaderEpoch;
      order.cause = std::max(partition->cause, cause);
    }
    wire::topic_entry(request.topics, id.topic).partitions.push_back(order);
  }
  channels_.at(broker).send(std::move(request), cause);
}

void Announcer::send_deletion(const std::string& name, const ClusterState::Deletion& deletion,
                              EventId cause) {
  wire::UpdateMetadataRequest hide = broker_list();
  hide.topics.push_back({name, deletion.topic.id});
  std::map<BrokerId, std::vector<wire::StopReplicaRequest::Partition>> orders;
  for (const PartitionInfo& partition : deletion.topic.partitions) {
    hide.topics[0].partitions.push_back(
        {.index = partition.id.index, .leader = wire::kLeaderDuringDelete});
    for (const BrokerId replica : partition.replicas()) {
      orders[replica].push_back({partition.id.index, wire::kEpochDuringDelete, true, cause});
    }
  }
  for (auto& [id, channel] : channels_) {
    channel.send(hide, cause);
    if (!deletion.unconfirmed.contains(id)) continue;
    const wire::StopReplicaRequest request{.controller = controller_.id,
                                           .controller_epoch = cluster_.epoch,
                                           .topics = {{name, orders[id]}}};
    channel.send(request, cause, [this, name, broker = id, cause](const auto& response) {
      if (response.error == Error::kNone) on_deleted_(name, broker, cause);
    });
  }
}

}  // namespace brokerlab
