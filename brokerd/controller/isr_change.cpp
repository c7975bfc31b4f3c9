#include "brokerd/controller/isr_change.h"

#include <fmt/core.h>

#include "brokerd/controller/reassignment.h"

namespace brokerlab {
namespace {

using Proposal = wire::AlterPartitionRequest::Partition;

bool is_recorded(const LeaderAndIsr& state, const Proposal& proposal) {
  return proposal.isr == state.isr && proposal.recovering == state.recovering;
}

// The leader epoch stays: the leader learns of the change from the reply, and no role changes.
void record_isr(Decision& decision, PartitionInfo& partition, const Proposal& proposal) {
  LeaderAndIsr next = *partition.state;
  const bool shrinks = proposal.isr.size() < next.isr.size();
  Event event{.kind = shrinks ? "isr-shrunk" : "isr-expanded",
              .cause = proposal.cause.value_or(EventId::kNone),
              .text = fmt::format("The ISR of {} {} from {} to {}.", to_string(partition.id),
                                  shrinks ? "shrinks" : "grows", to_string(next.isr),
                                  to_string(proposal.isr)),
              .facts = {{"previous_isr", next.isr}}};
  next.isr = proposal.isr;
  next.recovering = proposal.recovering;
  decision.set_state(partition, next, std::move(event));
}

wire::AlterPartitionResponse::Partition change_isr(Decision& decision, const TopicPartition& id,
                                                   const Proposal& proposal) {
  PartitionInfo* partition = decision.cluster.find(id);
  if (partition == nullptr || !partition->state) return {id.index, Error::kUnknownTopicOrPartition};
  const Error error = check_isr_proposal(decision.cluster, *partition->state, proposal);
  if (error != Error::kNone) return {id.index, error};
  if (!is_recorded(*partition->state, proposal)) record_isr(decision, *partition, proposal);
  const LeaderAndIsr state = *partition->state;
  finish_move_if_ready(decision, *partition);
  return {id.index,  Error::kNone,     state.leader,         state.leader_epoch,
          state.isr, state.recovering, state.partition_epoch};
}

}  // namespace

// Kafka: KafkaController.tryProcessAlterPartition.
Error check_isr_proposal(const ClusterState& cluster, const LeaderAndIsr& state,
                         const Proposal& proposal) {
  // The leader knows of a newer state than this controller does, so there is a newer controller.
  if (proposal.leader_epoch > state.leader_epoch ||
      proposal.partition_epoch > state.partition_epoch) {
    return Error::kNotController;
  }
  if (proposal.leader_epoch < state.leader_epoch) return Error::kFencedLeaderEpoch;
  if (is_recorded(state, proposal)) return Error::kNone;  // The first reply was lost.
  if (proposal.partition_epoch < state.partition_epoch) return Error::kInvalidUpdateVersion;
  if (proposal.recovering && (proposal.isr.size() > 1 || !state.recovering)) {
    return Error::kInvalidRequest;
  }
  if (!contains(proposal.isr, state.leader)) return Error::kInvalidRequest;
  if (cluster.online(proposal.isr) != proposal.isr) return Error::kIneligibleReplica;
  return Error::kNone;
}

wire::AlterPartitionResponse change_isrs(Decision& decision,
                                         const wire::AlterPartitionRequest& request) {
  const ClusterState& cluster = decision.cluster;
  if (!cluster.is_registered_as(request.broker, request.broker_epoch)) {
    return {.error = Error::kStaleBrokerEpoch};
  }
  std::map<Uuid, const std::string*> names;
  for (const auto& [name, topic] : cluster.topics) names[topic.id] = &name;
  wire::AlterPartitionResponse response;
  for (const auto& topic : request.topics) {
    auto& answers = response.topics.emplace_back(topic.id).partitions;
    const std::string* name = names[topic.id];
    for (const Proposal& proposal : topic.partitions) {
      if (name == nullptr) {
        answers.push_back({proposal.index, Error::kUnknownTopicId});
      } else {
        answers.push_back(change_isr(decision, {*name, proposal.index}, proposal));
      }
    }
  }
  return response;
}

}  // namespace brokerlab
