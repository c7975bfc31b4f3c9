#include "brokerd/controller/cluster_state.h"

namespace brokerlab {

BrokerList ClusterState::online(BrokerList among) const {
  std::erase_if(among, [&](BrokerId broker) { return !is_online(broker); });
  return among;
}

BrokerList ClusterState::reachable(BrokerList among) const {
  std::erase_if(among, [&](BrokerId broker) { return unreachable.contains(broker); });
  return among;
}

PartitionInfo* ClusterState::find(const TopicPartition& id) {
  const auto topic = topics.find(id.topic);
  if (topic == topics.end() || id.index < 0 || id.index >= std::ssize(topic->second.partitions)) {
    return nullptr;
  }
  return &topic->second.partitions[id.index];
}

std::vector<PartitionInfo*> ClusterState::partitions() {
  std::vector<PartitionInfo*> all;
  for (auto& [name, topic] : topics) {
    for (PartitionInfo& partition : topic.partitions) all.push_back(&partition);
  }
  return all;
}

std::vector<PartitionInfo*> ClusterState::partitions_on(BrokerId broker) {
  std::vector<PartitionInfo*> hosted = partitions();
  std::erase_if(hosted,
                [&](const auto* partition) { return !contains(partition->replicas(), broker); });
  return hosted;
}

std::set<TopicPartition> ClusterState::named_or_all(
    const std::optional<std::vector<wire::Topic<std::int32_t>>>& named) {
  if (named) return wire::partitions_in(*named);
  std::set<TopicPartition> all;
  for (const PartitionInfo* partition : partitions()) all.insert(all.end(), partition->id);
  return all;
}

}  // namespace brokerlab
