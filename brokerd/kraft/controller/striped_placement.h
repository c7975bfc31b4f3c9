// Where new replicas go in KRaft mode. A partition takes one broker from each rack in turn, and
// each partition begins one rack and one broker further on than the last. A fenced broker gets
// replicas too, but only after the unfenced ones of its rack, and never as the first. Kafka:
// StripedReplicaPlacer.
#pragma once
#include <vector>

#include "brokerd/kraft/metadata/cluster_image.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::kraft {

// What is wrong with a replica list that someone has written out.
[[nodiscard]] std::optional<Refusal> check_registered_replicas(const ClusterImage& image,
                                                               const BrokerList& replicas);

// `placed` gets `count` replica lists.
[[nodiscard]] std::optional<Refusal> place_in_stripes(
    const std::vector<const Registration*>& brokers, std::int64_t count, std::int64_t factor,
    Random& random, std::vector<BrokerList>& placed);

}  // namespace brokerlab::kraft
