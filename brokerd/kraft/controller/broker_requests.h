// What a registered broker may ask the KRaft controller for: another ISR, producer ids, and a note
// of where it keeps its replicas. Each request names the broker's epoch, so that an earlier process
// of that broker is refused. Kafka: ReplicationControlManager and ProducerIdControlManager.
#pragma once
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/wire/alter_partition.h"
#include "brokerd/wire/assign_replicas_to_dirs.h"
#include "brokerd/wire/producer_ids.h"

namespace brokerlab::kraft {

// It returns kNone if the proposal may be recorded.
[[nodiscard]] Error check_proposal(const ClusterImage& image, BrokerId proposer,
                                   const PartitionImage& partition,
                                   const wire::AlterPartitionRequest::Partition& proposal);

[[nodiscard]] wire::AlterPartitionResponse alter_partitions(
    ControllerResult& result, const wire::AlterPartitionRequest& request);
[[nodiscard]] wire::AssignReplicasToDirsResponse assign_directories(
    ControllerResult& result, const wire::AssignReplicasToDirsRequest& request);
[[nodiscard]] wire::AllocateProducerIdsResponse give_producer_ids(
    ControllerResult& result, const wire::AllocateProducerIdsRequest& request);

}  // namespace brokerlab::kraft
