#include "brokerd/kraft/controller/broker_requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/controller/producer_id_blocks.h"

namespace brokerlab::kraft {
namespace {

using IsrProposal = wire::AlterPartitionRequest::Partition;

// The leader may have seen an earlier process of the follower catch up. The present one may have
// lost those records.
bool has_restarted(const ClusterImage& image, const wire::AlterPartitionRequest::Member& member) {
  return member.epoch != kNoBrokerEpoch && member.epoch != image.registration(member.broker)->epoch;
}

wire::AlterPartitionResponse::Partition alter_partition(ControllerResult& result, BrokerId proposer,
                                                        const Uuid& topic,
                                                        const IsrProposal& proposal) {
  if (result.image.topic_name(topic) == nullptr) return {proposal.index, Error::kUnknownTopicId};
  const PartitionImage* const partition = result.image.partition(topic, proposal.index);
  if (partition == nullptr) return {proposal.index, Error::kUnknownTopicOrPartition};
  if (const Error error = check_proposal(result.image, proposer, *partition, proposal);
      error != Error::kNone)
    return {proposal.index, error};

  PartitionGoal goal(*partition);
  goal.isr = proposal.members();
  goal.recovering = proposal.recovering;
  goal.election = result.usual_election(partition->id.topic);
  result.origin.cause = proposal.cause.value_or(EventId::kNone);
  result.change(*partition, goal);
  const LeaderAndIsr& state = *partition->state;
  // The new ISR has ended a reassignment that removes this leader.
  if (state.leader != proposer) return {proposal.index, Error::kNewLeaderElected};
  return {proposal.index, Error::kNone,     state.leader,         state.leader_epoch,
          state.isr,      state.recovering, state.partition_epoch};
}

Error assign_directory(ControllerResult& result, BrokerId broker, const Uuid& directory,
                       const Uuid& topic, std::int32_t index) {
  if (result.image.topic_name(topic) == nullptr) return Error::kUnknownTopicId;
  const PartitionImage* const partition = result.image.partition(topic, index);
  if (partition == nullptr) return Error::kUnknownTopicOrPartition;
  const auto replica = std::ranges::find(partition->replicas(), broker);
  if (replica == partition->replicas().end()) return Error::kNotLeaderOrFollower;
  std::vector<Uuid> directories = partition->assignment.directories;
  directories[replica - partition->replicas().begin()] = directory;
  if (directories != partition->assignment.directories) {
    result.add(record::PartitionChange{.index = index, .topic = topic, .directories = directories});
  }
  return Error::kNone;
}

}  // namespace

Error check_proposal(const ClusterImage& image, BrokerId proposer, const PartitionImage& partition,
                     const IsrProposal& proposal) {
  const LeaderAndIsr& state = *partition.state;
  // The leader knows of a newer state than this controller does, so there is a newer controller.
  if (proposal.leader_epoch > state.leader_epoch ||
      proposal.partition_epoch > state.partition_epoch)
    return Error::kNotController;
  if (proposal.leader_epoch < state.leader_epoch) return Error::kFencedLeaderEpoch;
  if (proposer != state.leader) return Error::kInvalidRequest;
  if (proposal.partition_epoch < state.partition_epoch) return Error::kInvalidUpdateVersion;

  const BrokerList isr = proposal.members();
  const auto is_replica = [&](BrokerId each) { return contains(partition.replicas(), each); };
  const bool is_well_formed = contains(isr, state.leader) && std::ranges::all_of(isr, is_replica) &&
                              std::set(isr.begin(), isr.end()).size() == isr.size();
  if (!is_well_formed || (proposal.recovering && (isr.size() > 1 || !state.recovering)))
    return Error::kInvalidRequest;

  if (!std::ranges::all_of(isr, [&](BrokerId each) { return image.is_usable(each); }) ||
      std::ranges::any_of(proposal.isr_with_epochs,
                          [&](const auto& each) { return has_restarted(image, each); })) {
    return Error::kIneligibleReplica;
  }
  return Error::kNone;
}

wire::AlterPartitionResponse alter_partitions(ControllerResult& result,
                                              const wire::AlterPartitionRequest& request) {
  if (!result.is_registered_as(request.broker, request.broker_epoch))
    return {.error = Error::kStaleBrokerEpoch};
  result.origin = {.occasion = Occasion::kIsrProposal, .broker = request.broker};
  result.summary = fmt::format("accept broker {}'s change of an ISR", request.broker);
  wire::AlterPartitionResponse response;
  for (const auto& topic : request.topics) {
    auto& answers =
        response.topics.emplace_back(wire::AlterPartitionResponse::Topic{topic.id}).partitions;
    for (const IsrProposal& proposal : topic.partitions)
      answers.push_back(alter_partition(result, request.broker, topic.id, proposal));
  }
  return response;
}

// It holds no election. So a broker with a new folder must send this before it asks to be unfenced.
wire::AssignReplicasToDirsResponse assign_directories(
    ControllerResult& result, const wire::AssignReplicasToDirsRequest& request) {
  if (!result.is_registered_as(request.broker, request.broker_epoch))
    return {.error = Error::kStaleBrokerEpoch};
  result.summary = fmt::format("note the new log folder of broker {}'s replicas", request.broker);
  wire::AssignReplicasToDirsResponse response;
  for (const auto& directory : request.directories) {
    response.directories.push_back({directory.id});
    for (const auto& topic : directory.topics) {
      auto& topics = response.directories.back().topics;
      topics.push_back({topic.id});
      for (const auto& [index] : topic.partitions) {
        topics.back().partitions.push_back(
            {index, assign_directory(result, request.broker, directory.id, topic.id, index)});
      }
    }
  }
  return response;
}

wire::AllocateProducerIdsResponse give_producer_ids(
    ControllerResult& result, const wire::AllocateProducerIdsRequest& request) {
  if (!result.is_registered_as(request.broker, request.broker_epoch))
    return {.error = Error::kStaleBrokerEpoch};
  const std::int64_t first = result.image.metadata().next_producer_id;
  result.summary = fmt::format("give broker {} a block of producer ids", request.broker);
  result.add(
      record::ProducerIds{request.broker, request.broker_epoch, first + kProducerIdsPerBlock});
  return {.first = first, .count = kProducerIdsPerBlock};
}

}  // namespace brokerlab::kraft
