// All that the controller decides in answer to one event: what to record, and whom to tell.
//
// The rules fill it in, and see each change at once in the cluster's state. Nothing leaves the
// controller until the records are in the registry. If they are refused, the controller resigns and
// its state goes with it.
#pragma once
#include <map>
#include <set>
#include <vector>

#include "brokerd/config/settings.h"
#include "brokerd/controller/cluster_state.h"

namespace brokerlab {

struct Decision {
  struct StateRecord {
    TopicPartition partition;
    LeaderAndIsr state;  // Partition epoch 0 is a partition's first state.
  };
  using Partitions = std::set<TopicPartition>;

  ClusterState& cluster;
  Settings& settings;
  EventId cause = EventId::kNone;

  // To record.
  std::vector<StateRecord> states;
  std::set<std::string> grown;       // Topics with more partitions.
  std::set<std::string> reassigned;  // Topics with other replica lists.
  std::set<std::string> marked;      // For deletion.
  std::map<std::string, ClusterState::Topic> removed;
  std::optional<ProducerIdBlock> producer_ids;
  bool stepped_past_host_crash = false;
  std::vector<Event> events;
  std::int64_t unclean_elections = 0;

  // To tell, in this order.
  bool brokers_changed = false;                              // UpdateMetadata, to all.
  std::set<BrokerId> newcomers;                              // They get every partition with it.
  std::map<BrokerId, Partitions> roles;                      // LeaderAndIsr.
  Partitions changed;                                        // UpdateMetadata, to all.
  std::map<BrokerId, std::map<TopicPartition, bool>> stops;  // StopReplica: whether to delete.
  bool deletions_changed = false;  // UpdateMetadata to all, and StopReplica.

  // Gives `next` its partition epoch and controller epoch. `why` needs only a kind and a text.
  void set_state(PartitionInfo& partition, LeaderAndIsr next, Event why);
  void note(const PartitionInfo& partition, Event event);
  void give_roles(const PartitionInfo& partition, const BrokerList& replicas);
};

}  // namespace brokerlab
