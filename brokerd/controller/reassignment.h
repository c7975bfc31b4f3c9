// Moving a partition's replicas to other brokers. This happens only when someone asks for it: the
// controller never replaces a dead broker's replicas by itself.
// Kafka: KafkaController.onPartitionReassignment.
//
//   From        To          When
//   at rest     moving      A target is asked for. The replica list grows to the old and the new
//                           replicas together, and the new ones copy the log like any follower.
//   moving      moving      Another target replaces the first.
//   moving      at rest     All of the target are in the ISR. The other replicas are removed.
//   moving      at rest     The move is cancelled. The replicas that it added are removed.
//   at rest     at rest     The target has the same replicas in another order.
//
// Each stage is recorded, so a new controller carries on where the last one stopped.
#pragma once
#include "brokerd/controller/decision.h"
#include "brokerd/wire/reassignments.h"

namespace brokerlab {

// The first stage on the way from `current`, which may itself be a first stage, to `target`.
[[nodiscard]] Assignment begin_move(const Assignment& current, const BrokerList& target);

[[nodiscard]] wire::AlterPartitionReassignmentsResponse reassign(
    Decision& decision, const wire::AlterPartitionReassignmentsRequest& request);
[[nodiscard]] wire::ListPartitionReassignmentsResponse list_reassignments(
    Decision& decision, const wire::ListPartitionReassignmentsRequest& request);

// Call it after each change of the ISR. A move has no timeout.
void finish_move_if_ready(Decision& decision, const PartitionImage& partition);
// Continues every move, or only those that have one of `started` in their target. A move that
// cannot finish yet goes on in a new leader epoch.
void resume_moves(Decision& decision, const std::optional<BrokerList>& started = {});

}  // namespace brokerlab
