#include "brokerd/zookeeper/failover.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/controller/election.h"
#include "brokerd/controller/leader_change.h"
#include "brokerd/controller/producer_id_blocks.h"
#include "brokerd/controller/reassignment.h"
#include "brokerd/controller/topic_lifecycle.h"

namespace brokerlab::zookeeper {
namespace {

// When the host crashes, the registry may lose its last 256 transactions, while the logs keep the
// leader epochs that those transactions gave out. One transaction raises an epoch by no more than
// the number of brokers, so this step is sure to pass them all.
constexpr std::int32_t kEpochStepAfterHostCrash = 100'000;

void step_past_host_crash(Decision& decision) {
  const std::int64_t next_id = decision.image.next_producer_id +
                               std::int64_t{kEpochStepAfterHostCrash} * kProducerIdsPerBlock;
  decision.record(ProducerIdsRecord{kNoBroker, next_id - kProducerIdsPerBlock, next_id - 1});
  for (const PartitionImage* partition : decision.image.partitions()) {
    if (!partition->state) continue;
    LeaderAndIsr next = *partition->state;
    next.leader_epoch = LeaderEpoch{raw(next.leader_epoch) + kEpochStepAfterHostCrash};
    decision.set_state(*partition, next,
                       {.what = event::LeaderEpochRaised{change_to(*partition, next)},
                        .text = fmt::format("The host crashed, so {} skips to leader epoch {}, "
                                            "which cannot have been used.",
                                            to_string(partition->id), next.leader_epoch)});
  }
}

// The controller looks for these only when a broker fails and when it takes over.
void mark_offline_partitions(ClusterState& cluster) {
  for (const PartitionImage* partition : cluster.image.partitions()) {
    if (partition->state && !cluster.is_online(partition->leader())) {
      cluster.offline.insert(partition->id);
    }
  }
}

Event may_not_lead(const PartitionImage& partition, BrokerId broker) {
  return {
      .what = event::ElectionFailed{partition.state->isr},
      .broker = broker,
      .text = fmt::format("Broker {} may not lead {}: it is not in the ISR ({}), so it may lack "
                          "committed records. The partition stays offline.",
                          broker, to_string(partition.id), to_string(partition.state->isr))};
}

// It returns false if no other member of the ISR is online. This election is never unclean, and it
// ignores min.insync.replicas.
bool hand_over_lead(Decision& decision, const PartitionImage& partition) {
  const auto next = elect_from_isr(*partition.state, decision.cluster.online(partition.replicas()));
  if (next)
    install_leader(decision, partition, *next, event::ElectionStrategy::kControlledShutdown,
                   kFirstLiveInIsr);
  return next.has_value();
}

}  // namespace

void take_over(Decision& decision, bool host_crashed) {
  ClusterState& cluster = decision.cluster;
  for (const auto& [name, topic] : decision.image.hidden_topics) begin_deletion(decision, name);
  if (host_crashed) step_past_host_crash(decision);
  // Here dead brokers leave the ISR before the election. So if a partition lost its leader together
  // with the controller, its leader epoch rises by two. They leave in the order of their ids. So if
  // the whole ISR is dead, the member with the highest id stays in it.
  for (const PartitionImage* partition : decision.image.partitions()) {
    BrokerList replicas = partition->replicas();
    std::ranges::sort(replicas);
    for (const BrokerId replica : replicas) {
      if (!cluster.is_online(replica)) {
        take_replica_offline(decision, *partition, replica, "is not registered");
      }
    }
  }
  mark_offline_partitions(cluster);
  elect_for_leaderless(decision);
  resume_moves(decision);
  for (const PartitionImage* partition : decision.image.partitions()) {
    if (!cluster.offline.contains(partition->id)) continue;
    for (const BrokerId replica : cluster.online(partition->replicas())) {
      decision.note(*partition, may_not_lead(*partition, replica));
    }
  }
}

// The controller does not put a returning broker back in any ISR, and does not replace a live
// leader.
void on_brokers_started(Decision& decision, const std::vector<BrokerInfo>& started) {
  BrokerList ids;
  for (const BrokerInfo& broker : started) {
    ids.push_back(broker.id);
    decision.record(RegisterBrokerRecord{broker});
  }
  elect_for_leaderless(decision);
  resume_moves(decision, ids);
  for (const BrokerId id : ids) {
    for (const PartitionImage* partition : decision.image.partitions_on(id)) {
      if (decision.cluster.offline.contains(partition->id)) {
        decision.note(*partition, may_not_lead(*partition, id));
      }
    }
  }
}

void on_brokers_failed(Decision& decision, const BrokerList& failed) {
  ClusterState& cluster = decision.cluster;
  for (const BrokerId broker : failed) {
    decision.record(UnregisterBrokerRecord{broker});
    cluster.shutting_down.erase(broker);
    cluster.unreachable.erase(broker);
  }
  mark_offline_partitions(cluster);
  elect_for_leaderless(decision);
  for (const BrokerId broker : failed) {
    for (const PartitionImage* partition : decision.image.partitions_on(broker)) {
      take_replica_offline(decision, *partition, broker, "is gone");
    }
  }
}

void elect_for_leaderless(Decision& decision, const std::optional<std::string>& topic) {
  for (const PartitionImage* partition : decision.image.partitions()) {
    if (topic && partition->id.topic != *topic) continue;
    if (!partition->state || decision.cluster.offline.contains(partition->id)) {
      elect_leader(decision, *partition);
    }
  }
}

wire::ControlledShutdownResponse shut_down_broker(Decision& decision,
                                                  const wire::ControlledShutdownRequest& request) {
  ClusterState& cluster = decision.cluster;
  const auto registered = decision.image.brokers.find(request.broker);
  if (registered == decision.image.brokers.end()) {
    // Kafka throws when it looks for the epoch of an unknown broker.
    const bool names_epoch = request.broker_epoch != kNoBrokerEpoch;
    return {names_epoch ? Error::kUnknownServerError : Error::kBrokerNotAvailable};
  }
  if (is_stale(request.broker_epoch, registered->second.epoch)) return {Error::kStaleBrokerEpoch};
  cluster.shutting_down.insert(request.broker);

  wire::ControlledShutdownResponse response;
  for (const PartitionImage* partition : decision.image.partitions_on(request.broker)) {
    if (!partition->state || partition->replicas().size() == 1) continue;
    if (partition->leader() != request.broker) {
      take_replica_offline(decision, *partition, request.broker, "is shutting down");
    } else if (!hand_over_lead(decision, *partition)) {
      response.remaining.push_back({partition->id.topic, partition->id.index});
    }
  }
  return response;
}

}  // namespace brokerlab::zookeeper
