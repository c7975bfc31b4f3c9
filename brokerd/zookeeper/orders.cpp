#include "brokerd/zookeeper/orders.h"

#include <cassert>

namespace brokerlab::zookeeper {
namespace {

const PartitionImage& partition_named(const Decision& decision, const TopicPartition& id) {
  const PartitionImage* const partition = decision.image.find(id);
  assert(partition != nullptr);  // No decision both changes a partition and hides its topic.
  return *partition;
}

bool goes_offline(const Decision& decision, BrokerId replica, const TopicPartition& id) {
  const auto stops = decision.stopped_replicas.find(replica);
  return stops != decision.stopped_replicas.end() && stops->second.contains(id) &&
         stops->second.at(id) == StopReason::kOffline;
}

void add_record(Orders& orders, const MetadataRecord& record) {
  if (const auto* change = std::get_if<LeaderAndIsrRecord>(&record)) {
    orders.changed.insert(change->partition);
  } else if (const auto* move = std::get_if<AssignmentRecord>(&record)) {
    if (!move->assignment.is_moving()) orders.changed.insert(move->partition);
  }
  orders.brokers_changed |= std::holds_alternative<UnregisterBrokerRecord>(record);
  orders.repeat_deletions |= std::holds_alternative<HideTopicRecord>(record);
}

// The other replicas are sent their roles again, even if the stopped one was not in the ISR.
void add_stop(Orders& orders, const PartitionImage& partition, BrokerId stopped) {
  if (!partition.state) return;
  orders.changed.insert(partition.id);
  for (const BrokerId other : without(partition.replicas(), stopped)) {
    orders.roles[other].insert(partition.id);
  }
}

void add_newcomer(Orders& orders, const MetadataImage& image, BrokerId broker) {
  orders.brokers_changed = orders.repeat_deletions = true;
  for (const PartitionImage* partition : image.partitions_on(broker)) {
    if (partition->state) orders.roles[broker].insert(partition->id);
    orders.changed.insert(partition->id);  // Its list of offline replicas is shorter now.
  }
}

}  // namespace

Orders orders_for(const Decision& decision, const std::set<BrokerId>& newcomers) {
  Orders orders;
  for (const MetadataRecord& record : decision.records()) add_record(orders, record);
  // A change of the ISR within a leader epoch changes no role. The leader learns of it from the
  // reply to its own request.
  for (const TopicPartition& id : decision.in_new_epoch()) {
    for (const BrokerId replica : partition_named(decision, id).replicas()) {
      if (!goes_offline(decision, replica, id)) orders.roles[replica].insert(id);
    }
  }
  for (const auto& [replica, stops] : decision.stopped_replicas) {
    for (const auto& [id, reason] : stops) {
      add_stop(orders, partition_named(decision, id), replica);
      // A broker that loses a replica gets a LeaderAndIsr too, which may name no partition.
      if (reason == StopReason::kRemoved) orders.roles.try_emplace(replica);
    }
  }
  for (const BrokerId broker : newcomers) add_newcomer(orders, decision.image, broker);
  return orders;
}

}  // namespace brokerlab::zookeeper
