// Producer ids must never repeat, so the controller hands them to brokers in recorded blocks.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/producer_ids.h"

namespace brokerlab {

inline constexpr std::int32_t kProducerIdsPerBlock = 1000;

[[nodiscard]] inline wire::AllocateProducerIdsResponse allocate_producer_ids(
    Decision& decision, const wire::AllocateProducerIdsRequest& request) {
  const ClusterState& cluster = decision.cluster;
  if (!cluster.image.brokers.contains(request.broker))
    return {.error = Error::kBrokerIdNotRegistered};
  if (!cluster.is_registered_as(request.broker, request.broker_epoch)) {
    return {.error = Error::kStaleBrokerEpoch};
  }
  const std::int64_t first = decision.image.next_producer_id;
  decision.record(ProducerIdsRecord{request.broker, first, first + kProducerIdsPerBlock - 1});
  return {.first = first, .count = kProducerIdsPerBlock};
}

}  // namespace brokerlab
