// Moving a partition to other brokers in KRaft mode. One record begins a move. The change of the
// ISR that brings in its last new replica also ends it (partition_change.h). Kafka:
// ReplicationControlManager.alterPartitionReassignments.
#pragma once
#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/wire/reassignments.h"

namespace brokerlab::kraft {

[[nodiscard]] wire::AlterPartitionReassignmentsResponse alter_reassignments(
    ControllerResult& result, const wire::AlterPartitionReassignmentsRequest& request);
[[nodiscard]] wire::ListPartitionReassignmentsResponse describe_reassignments(
    ControllerResult& result, const wire::ListPartitionReassignmentsRequest& request);

}  // namespace brokerlab::kraft
