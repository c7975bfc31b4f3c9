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
void record_isr(Decision& decision, const PartitionImage& partition, const Proposal& proposal) {
  const BrokerList previous = partition.state->isr;
  LeaderAndIsr next = *partition.state;
  next.isr = proposal.isr;
  next.recovering = proposal.recovering;
  const bool shrinks = next.isr.size() < previous.size();
  const event::PartitionChange change = change_to(partition, next);
  decision.set_state(partition, next,
                     {.what = shrinks ? EventDetails(event::IsrShrunk{previous, change})
                                      : EventDetails(event::IsrExpanded{previous, change}),
                      .cause = proposal.cause.value_or(EventId::kNone),
                      .text = fmt::format("The ISR of {} {} from {} to {}.",
                                          to_string(partition.id), shrinks ? "shrinks" : "grows",
                                          to_string(previous), to_string(next.isr))});
}

wire::AlterPartitionResponse::Partition change_isr(Decision& decision, const TopicPartition& id,
                                                   const Proposal& proposal) {
  const PartitionImage* partition = decision.image.find(id);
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
  for (const auto& [name, topic] : cluster.image.topics) names[topic.id] = &name;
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
