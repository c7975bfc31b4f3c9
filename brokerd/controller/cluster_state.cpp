#include "brokerd/controller/cluster_state.h"

#include <cassert>

namespace brokerlab {

BrokerList ClusterState::online(BrokerList among) const {
  std::erase_if(among, [&](BrokerId broker) { return !is_online(broker); });
  return among;
}

BrokerList ClusterState::reachable(BrokerList among) const {
  std::erase_if(among, [&](BrokerId broker) { return unreachable.contains(broker); });
  return among;
}

std::set<TopicPartition> ClusterState::named_or_all(
    const std::optional<std::vector<wire::Topic<std::int32_t>>>& named) const {
  if (named) return wire::partitions_in(*named);
  std::set<TopicPartition> all;
  for (const PartitionImage* partition : image.partitions()) all.insert(all.end(), partition->id);
  return all;
}

void ClusterState::assert_invariants() const {
  for (const TopicPartition& id : offline) assert(image.find(id) && image.find(id)->state);
  for (const BrokerId broker : shutting_down) assert(image.brokers.contains(broker));
}

}  // namespace brokerlab
