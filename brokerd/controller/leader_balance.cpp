#include "brokerd/controller/leader_balance.h"

#include <fmt/core.h>

#include "brokerd/controller/election.h"
#include "brokerd/controller/leader_change.h"

namespace brokerlab {
namespace {

std::optional<Refusal> give_to_preferred(Decision& decision, const PartitionImage& partition,
                                         std::string_view rule) {
  const ClusterState& cluster = decision.cluster;
  const BrokerId preferred = partition.replicas().front();
  if (partition.leader() == preferred) {
    return Refusal{Error::kElectionNotNeeded, fmt::format("Broker {} leads already.", preferred)};
  }
  const auto next = partition.state
                        ? elect_preferred(*partition.state, preferred,
                                          cluster.reachable(cluster.online({preferred})))
                        : std::nullopt;
  if (!next) {
    return Refusal{Error::kPreferredLeaderNotAvailable,
                   fmt::format("Broker {} is not a live member of the ISR.", preferred)};
  }
  install_leader(decision, partition, *next, event::ElectionStrategy::kPreferred, rule);
  return std::nullopt;
}

std::optional<Refusal> elect_as_asked(Decision& decision, const TopicPartition& id,
                                      wire::ElectionType type) {
  const PartitionImage* partition = decision.image.find(id);
  if (decision.image.hidden_topics.contains(id.topic)) {
    return Refusal{Error::kInvalidTopicException, "The topic is being deleted."};
  }
  if (partition == nullptr) {
    return Refusal{Error::kUnknownTopicOrPartition, "There is no such partition."};
  }
  if (type == wire::ElectionType::kPreferred) {
    return give_to_preferred(decision, *partition, "it is first in the replica list");
  }
  if (decision.cluster.is_online(partition->leader())) {
    return Refusal{Error::kElectionNotNeeded, "It has a live leader."};
  }
  if (!partition->state) {
    return Refusal{Error::kEligibleLeadersNotAvailable,
                   "It gets its first leader when a broker next starts or fails."};
  }
  if (elect_leader(decision, *partition, true)) return std::nullopt;
  return Refusal{Error::kEligibleLeadersNotAvailable, "None of its replicas is alive."};
}

}  // namespace

wire::ElectLeadersResponse elect_on_request(Decision& decision,
                                            const wire::ElectLeadersRequest& request) {
  wire::ElectLeadersResponse response;
  for (const TopicPartition& id : decision.cluster.named_or_all(request.topics)) {
    auto& results = wire::topic_entry(response.topics, id.topic).partitions;
    const auto refusal = elect_as_asked(decision, id, request.type);
    if (!refusal) {
      results.push_back({id.index});
    } else if (request.topics || refusal->error != Error::kElectionNotNeeded) {
      results.push_back({id.index, refusal->error, refusal->message});
    }
  }
  return response;
}

void rebalance_leaders(Decision& decision, std::int64_t imbalance_percent_max) {
  std::map<BrokerId, std::vector<const PartitionImage*>> by_preferred;
  for (const PartitionImage* partition : decision.image.partitions()) {
    by_preferred[partition->replicas().front()].push_back(partition);
  }
  for (const auto& [broker, partitions] : by_preferred) {
    std::int64_t not_led = 0;
    for (const PartitionImage* partition : partitions)
      not_led += partition->state && partition->leader() != broker ? 1 : 0;
    if (100 * not_led <= imbalance_percent_max * std::ssize(partitions)) continue;
    for (const PartitionImage* partition : partitions) {
      give_to_preferred(decision, *partition,
                        "it is first in the replica list, and auto.leader.rebalance.enable is on");
    }
  }
}

}  // namespace brokerlab
