#include "lab/cluster/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/quorum.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

Snapshot recorded_snapshot(const MetadataImage& image, std::int64_t version) {
  Snapshot cluster{.version = version,
                   .controller = image.controller,
                   .controller_epoch = image.controller_epoch,
                   .dynamic_settings = image.broker_settings};
  for (const auto& [id, info] : image.brokers) {
    cluster.brokers.push_back(
        {.id = id, .endpoint = info.endpoint, .rack = info.rack, .registered = true});
  }
  for (const auto& [name, recorded] : image.topics) {
    TopicStatus& topic = cluster.topics[name] = {.id = recorded.id};
    if (image.topic_settings.contains(name)) topic.settings = image.topic_settings.at(name);
    for (const auto& [id, assignment, state] : recorded.partitions)
      topic.partitions.push_back({id, assignment, state});
  }
  for (const auto& [name, recorded] : image.hidden_topics) {
    std::set<BrokerId> holders;
    for (const PartitionImage& each : recorded.partitions)
      holders.insert(each.replicas().begin(), each.replicas().end());
    cluster.deleting[name] = {holders.begin(), holders.end()};
  }
  return cluster;
}

bool BrokerStatus::serves() const {
  return state == ProcessState::kRunning && view && view->state == BrokerState::kRunning &&
         contains(view->live_brokers, id);
}

const QuorumView* BrokerStatus::quorum() const {
  return view && view->quorum ? &*view->quorum : nullptr;
}

const ReplicaView* BrokerStatus::replica(const TopicPartition& partition) const {
  if (!view) return nullptr;
  const auto found =
      std::ranges::lower_bound(view->replicas, partition, {}, &ReplicaView::partition);
  return found != view->replicas.end() && found->partition == partition ? &*found : nullptr;
}

std::vector<const BrokerStatus*> Snapshot::nodes() const {
  std::vector<const BrokerStatus*> all;
  all.reserve(brokers.size() + controllers.size());
  for (const BrokerStatus& each : brokers) all.push_back(&each);
  for (const BrokerStatus& each : controllers) {
    if (!each.is_broker) all.push_back(&each);
  }
  return all;
}

BrokerList Snapshot::voters() const {
  BrokerList ids;
  ids.reserve(controllers.size());
  for (const BrokerStatus& each : controllers) ids.push_back(each.id);
  return ids;
}

std::string Snapshot::name(const BrokerList& ids) const {
  BrokerList of_brokers;
  BrokerList of_controllers;
  for (const BrokerId id : ids) {
    const BrokerStatus* const node = find(id);
    (node == nullptr || node->is_broker ? of_brokers : of_controllers).push_back(id);
  }
  return name_nodes(of_brokers, of_controllers);
}

const BrokerStatus* Snapshot::find(BrokerId id) const {
  for (const auto* list : {&brokers, &controllers}) {
    const auto found = std::ranges::find(*list, id, &BrokerStatus::id);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

const ReplicaView* Snapshot::replica(BrokerId id, const TopicPartition& partition) const {
  const BrokerStatus* const holder = find(id);
  return holder != nullptr ? holder->replica(partition) : nullptr;
}

const BrokerStatus& Snapshot::broker(BrokerId id) const {
  if (const BrokerStatus* const found = find(id)) return *found;
  BrokerList known;
  for (const BrokerStatus* each : nodes()) known.push_back(each->id);
  throw Refused(fmt::format("There is no {} {}. This lab has {}.", is_kraft() ? "node" : "broker",
                            id, name(known)));
}

const TopicStatus& Snapshot::topic(const std::string& name) const {
  if (const auto found = topics.find(name); found != topics.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(topics.size());
  for (const auto& [known, status] : topics) names.push_back(known);
  std::string hint = did_you_mean(name, names);
  if (is_kraft() && name == "__cluster_metadata")
    hint = " For the metadata log, see: ctl quorum log";
  throw Refused(fmt::format("UNKNOWN_TOPIC_OR_PARTITION: there is no topic {}.{}", in_quotes(name),
                            hint.empty() ? " See: ctl topic list" : hint),
                {"UNKNOWN_TOPIC_OR_PARTITION"});
}

const PartitionStatus& Snapshot::partition(const TopicPartition& partition) const {
  const std::vector<PartitionStatus>& partitions = topic(partition.topic).partitions;
  const auto count = std::ssize(partitions);
  if (partition.index >= 0 && partition.index < count) return partitions[partition.index];
  throw Refused(
      fmt::format("UNKNOWN_TOPIC_OR_PARTITION: there is no {}. The topic has {}, counted from 0.",
                  printable(to_string(partition)), counted(count, "partition")),
      {"UNKNOWN_TOPIC_OR_PARTITION"});
}

BrokerList Snapshot::live() const {
  BrokerList registered;
  for (const BrokerStatus& each : brokers) {
    if (each.registered) registered.push_back(each.id);
  }
  return registered;
}

bool Snapshot::beats(const BrokerStatus& broker) const {
  if (broker.state != ProcessState::kRunning) return false;
  if (!is_kraft()) return faults.find_cut(raw(broker.id), shm::kRegistry) == nullptr;
  if (broker.id != controller && is_delayed_past(*this, broker, "broker.heartbeat.interval.ms"))
    return false;
  return std::ranges::any_of(controllers, [&](const BrokerStatus& voter) {
    return (controller == kNoBroker || controller == voter.id) &&
           reaches_controller(broker.id, voter.id);
  });
}

bool Snapshot::reaches_controller(BrokerId from, BrokerId voter) const {
  return faults.reaches_controller(raw(from), raw(voter), voters_of(*this));
}

bool Snapshot::offline(const PartitionStatus& partition) const {
  const BrokerStatus* const leader = find(partition.leader());
  return leader == nullptr || !leader->registered;
}

BrokerList Snapshot::claimants(const TopicPartition& partition) const {
  BrokerList leaders;
  for (const BrokerStatus& each : brokers) {
    const ReplicaView* const replica = each.replica(partition);
    if (replica != nullptr && replica->role == Role::kLeader) leaders.push_back(each.id);
  }
  return leaders;
}

std::string Snapshot::bootstrap() const {
  std::vector<std::string> addresses;
  for (const BrokerStatus& each : brokers) {
    if (each.endpoint.port != 0) addresses.push_back(to_string(each.endpoint));
  }
  return join(addresses, ",");
}

}  // namespace brokerlab::lab
