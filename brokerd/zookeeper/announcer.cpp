#include "brokerd/zookeeper/announcer.h"

#include <cassert>

#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/stop_replica.h"

namespace brokerlab::zookeeper {

void Announcer::announce(const Decision& decision) {
  const std::set<BrokerId> new_channels = match_channels_to_brokers();
  assert(channels_.size() == image_.brokers.size());
  const Orders orders = orders_for(decision, new_channels);
  BrokerList known;
  BrokerList newcomers;
  for (const auto& [id, channel] : channels_) {
    (new_channels.contains(id) ? newcomers : known).push_back(id);
  }
  // The broker list goes first: a replica does not follow a leader that it has never heard of.
  if (!newcomers.empty()) {
    send_metadata(newcomers, cluster_.named_or_all(), decision.cause);
    send_metadata(known, {}, decision.cause);
  }
  for (const auto& [broker, partitions] : orders.roles) {
    if (channels_.contains(broker)) send_roles(broker, partitions, decision.cause);
  }
  if (orders.brokers_changed || !orders.changed.empty()) {
    send_metadata(known, orders.changed, decision.cause);
  }
  for (const auto& [broker, stops] : decision.stopped_replicas) {
    if (channels_.contains(broker)) send_stops(broker, stops, decision.cause);
  }
  if (!orders.repeat_deletions) return;
  for (const auto& [name, topic] : image_.hidden_topics) {
    send_deletion(name, topic, decision.cause);
    for (const PartitionImage& partition : topic.partitions) causes_.erase(partition.id);
  }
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

// It returns the brokers that got a new channel. They must be told everything, because the requests
// that waited in a channel are dropped with it.
std::set<BrokerId> Announcer::match_channels_to_brokers() {
  std::erase_if(channels_,
                [&](const auto& entry) { return !image_.brokers.contains(entry.first); });
  std::set<BrokerId> opened;
  for (const auto& [id, broker] : image_.brokers) {
    if (channels_.contains(id) && channels_.at(id).queued() > BrokerChannel::kQueuedMax) {
      channels_.erase(id);
    }
    if (channels_.try_emplace(id, controller_, broker).second) opened.insert(id);
  }
  return opened;
}

// Event ids rise, so the greater of the two is the later event.
EventId Announcer::cause_for(const TopicPartition& partition, EventId decision_cause) const {
  const auto latest = causes_.find(partition);
  return latest == causes_.end() ? decision_cause : std::max(latest->second, decision_cause);
}

wire::UpdateMetadataRequest Announcer::broker_list() const {
  wire::UpdateMetadataRequest request{.controller = controller_.id,
                                      .controller_epoch = image_.controller_epoch};
  for (const auto& [id, broker] : image_.brokers) {
    request.live_brokers.push_back({.id = id, .rack = broker.rack});
    for (const auto& [name, address] : broker.listeners)
      request.live_brokers.back().listeners.push_back({address.port, address.host, name});
  }
  return request;
}

void Announcer::send_metadata(const BrokerList& brokers, const Orders::Partitions& partitions,
                              EventId cause) {
  if (brokers.empty()) return;
  wire::UpdateMetadataRequest request = broker_list();
  for (const TopicPartition& id : partitions) {
    const PartitionImage* partition = image_.find(id);
    if (!partition->state) continue;
    const LeaderAndIsr& state = *partition->state;
    BrokerList offline = partition->replicas();
    std::erase_if(offline, [&](BrokerId replica) { return cluster_.is_online(replica); });
    auto& topic = wire::topic_entry(request.topics, id.topic);
    topic.id = image_.topics.at(id.topic).id;
    topic.partitions.push_back({id.index, state.controller_epoch, state.leader, state.leader_epoch,
                                state.isr, state.partition_epoch, partition->replicas(), offline});
  }
  for (const BrokerId broker : brokers) channels_.at(broker).send(request, cause);
}

void Announcer::send_roles(BrokerId broker, const Orders::Partitions& partitions, EventId cause) {
  wire::LeaderAndIsrRequest request{.controller = controller_.id,
                                    .controller_epoch = image_.controller_epoch};
  std::set<BrokerId> leaders;
  for (const TopicPartition& id : partitions) {
    const PartitionImage& partition = *image_.find(id);
    const LeaderAndIsr& state = *partition.state;
    auto& topic = wire::topic_entry(request.topics, id.topic);
    topic.id = image_.topics.at(id.topic).id;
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
                                .cause = cause_for(id, cause)});
    leaders.insert(state.leader);
  }
  for (const auto& [id, info] : image_.brokers) {
    const Endpoint* const address =
        find_listener(info.listeners, controller_.inter_broker_listener);
    if (leaders.contains(id) && address != nullptr)
      request.live_leaders.push_back({id, address->host, address->port});
  }
  channels_.at(broker).send(std::move(request), cause);
}

void Announcer::send_stops(BrokerId broker, const std::map<TopicPartition, StopReason>& stops,
                           EventId cause) {
  wire::StopReplicaRequest request{.controller = controller_.id,
                                   .controller_epoch = image_.controller_epoch};
  for (const auto& [id, reason] : stops) {
    const std::optional<LeaderAndIsr>& state = image_.find(id)->state;
    wire::topic_entry(request.topics, id.topic)
        .partitions.push_back({.index = id.index,
                               .leader_epoch = state ? state->leader_epoch : kNoLeaderEpoch,
                               .delete_log = reason == StopReason::kRemoved,
                               .cause = cause_for(id, cause)});
  }
  channels_.at(broker).send(std::move(request), cause);
}

void Announcer::send_deletion(const std::string& name, const TopicImage& topic, EventId cause) {
  wire::UpdateMetadataRequest hide = broker_list();
  hide.topics.push_back({name, topic.id});
  std::map<BrokerId, std::vector<wire::StopReplicaRequest::Partition>> orders;
  for (const PartitionImage& partition : topic.partitions) {
    hide.topics[0].partitions.push_back(
        {.index = partition.id.index, .leader = wire::kLeaderDuringDelete});
    for (const BrokerId replica : partition.replicas()) {
      orders[replica].push_back({partition.id.index, wire::kEpochDuringDelete, true, cause});
    }
  }
  for (auto& [id, channel] : channels_) {
    channel.send(hide, cause);
    if (!orders.contains(id) || deletions_.has_confirmed(name, id)) continue;
    const wire::StopReplicaRequest request{.controller = controller_.id,
                                           .controller_epoch = image_.controller_epoch,
                                           .topics = {{name, orders[id]}}};
    channel.send(request, cause, [this, name, broker = id, cause](const auto& response) {
      if (response.error == Error::kNone) on_deleted_(name, broker, cause);
    });
  }
}

}  // namespace brokerlab::zookeeper
