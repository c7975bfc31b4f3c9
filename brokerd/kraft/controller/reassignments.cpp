#include "brokerd/kraft/controller/reassignments.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/kraft/controller/striped_placement.h"
#include "brokerd/metadata/placement.h"

namespace brokerlab::kraft {
namespace {

BrokerList sorted_difference(BrokerList brokers, const BrokerList& others) {
  std::erase_if(brokers, [&](BrokerId each) { return contains(others, each); });
  std::ranges::sort(brokers);
  return brokers;
}

std::optional<Refusal> begin_reassignment(ControllerResult& result, const PartitionImage& partition,
                                          const BrokerList& target) {
  if (auto refusal = check_registered_replicas(result.image, target)) return refusal;
  const BrokerList removing = sorted_difference(partition.replicas(), target);
  const BrokerList adding = sorted_difference(target, partition.replicas());
  PartitionGoal goal(partition);
  goal.assignment.replicas = target;
  goal.assignment.replicas.insert(goal.assignment.replicas.end(), removing.begin(), removing.end());
  if (auto refusal = check_replica_list(goal.assignment.replicas)) return refusal;
  // As in Kafka, a list of an earlier move stays if this move has nothing to put in its place.
  if (!removing.empty()) goal.assignment.removing = removing;
  if (!adding.empty()) goal.assignment.adding = adding;
  result.origin.occasion = Occasion::kReassignment;
  result.change(partition, goal);
  return std::nullopt;
}

std::optional<Refusal> cancel_reassignment(ControllerResult& result,
                                           const PartitionImage& partition) {
  if (!partition.assignment.is_moving())
    return Refusal{Error::kNoReassignmentInProgress, "The partition is not being moved."};
  PartitionGoal goal(partition);
  goal.assignment = {partition.replicas()};
  goal.election = result.usual_election(partition.id.topic);
  for (const BrokerId added : partition.assignment.adding) {
    std::erase(goal.assignment.replicas, added);
    std::erase(goal.isr, added);
  }
  if (goal.isr.empty()) {
    if (goal.election != Election::kUnclean || goal.assignment.replicas.empty()) {
      return Refusal{Error::kInvalidReplicaAssignment,
                     "None of the earlier replicas is in the ISR, so going back would need an "
                     "unclean election."};
    }
    goal.isr = {goal.assignment.replicas.front()};
  }
  result.origin.occasion = Occasion::kCancellation;
  result.change(partition, goal);
  return std::nullopt;
}

std::optional<Refusal> alter_reassignment(ControllerResult& result, const TopicPartition& id,
                                          const std::optional<BrokerList>& target) {
  const PartitionImage* const partition = result.image.metadata().find(id);
  if (partition == nullptr)
    return Refusal{Error::kUnknownTopicOrPartition, "There is no such partition."};
  return target ? begin_reassignment(result, *partition, *target)
                : cancel_reassignment(result, *partition);
}

}  // namespace

wire::AlterPartitionReassignmentsResponse alter_reassignments(
    ControllerResult& result, const wire::AlterPartitionReassignmentsRequest& request) {
  result.summary = "change the replicas of a partition";
  wire::AlterPartitionReassignmentsResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({topic.name});
    auto& answers = response.topics.back().partitions;
    for (const auto& [index, target] : topic.partitions) {
      answers.push_back({index});
      if (const auto refusal = alter_reassignment(result, {topic.name, index}, target))
        answers.back() = {index, refusal->error, refusal->message};
    }
  }
  return response;
}

wire::ListPartitionReassignmentsResponse describe_reassignments(
    ControllerResult& result, const wire::ListPartitionReassignmentsRequest& request) {
  const auto named =
      request.topics ? wire::partitions_in(*request.topics) : std::set<TopicPartition>{};
  wire::ListPartitionReassignmentsResponse response;
  for (const PartitionImage* partition : result.image.metadata().partitions()) {
    const Assignment& assignment = partition->assignment;
    if (!assignment.is_moving() || (request.topics && !named.contains(partition->id))) continue;
    wire::topic_entry(response.topics, partition->id.topic)
        .partitions.push_back(
            {partition->id.index, assignment.replicas, assignment.adding, assignment.removing});
  }
  return response;
}

}  // namespace brokerlab::kraft
