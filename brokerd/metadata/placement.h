// Where a new topic's replicas go. Only ids and racks count: not load, and not free space.
#pragma once
#include <cstddef>
#include <vector>

#include "brokerd/metadata/broker_info.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

// Two random draws, each below the number of brokers, so that not every topic begins alike.
struct PlacementDraws {
  std::size_t start = 0;  // Which broker leads the first partition.
  std::size_t shift = 0;  // How far its followers are from it.
};

inline constexpr std::size_t kReplicasPerPartitionMax = 64;  // Kafka has no limit.

// What is wrong with a replica list that someone has written out.
[[nodiscard]] std::optional<Refusal> check_replica_list(const BrokerList& replicas);

// Racks count if every broker has one.
[[nodiscard]] bool all_have_racks(const std::vector<BrokerInfo>& brokers);

// The replica lists of `count` partitions, from `first_index` on. `factor` is from 1 to the number
// of brokers. Kafka: AdminUtils.assignReplicasToBrokers.
[[nodiscard]] std::vector<BrokerList> assign_replicas(std::vector<BrokerInfo> brokers,
                                                      std::size_t count, std::size_t factor,
                                                      PlacementDraws draws,
                                                      std::size_t first_index = 0);

}  // namespace brokerlab
