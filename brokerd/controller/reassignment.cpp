#include "brokerd/controller/reassignment.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/controller/election.h"
#include "brokerd/controller/leader_change.h"
#include "brokerd/metadata/placement.h"

namespace brokerlab {
namespace {

BrokerList minus(BrokerList brokers, const BrokerList& unwanted) {
  std::erase_if(brokers, [&](BrokerId broker) { return contains(unwanted, broker); });
  return brokers;
}

// A broker that is down gets no order to delete, so its files stay.
void retire_replicas(Decision& decision, const PartitionImage& partition, BrokerList replicas) {
  std::ranges::sort(replicas);
  for (const BrokerId replica : replicas) {
    take_replica_offline(decision, partition, replica, "is no longer a replica");
    decision.stopped_replicas[replica][partition.id] = StopReason::kRemoved;
  }
}

// The new leader epoch makes every replica take its role again, with the new replica list.
template <class Kind>
void start_new_epoch(Decision& decision, const PartitionImage& partition, const std::string& text) {
  if (!partition.state) return decision.note(partition, {.what = Kind{}, .text = text});
  const LeaderAndIsr next = in_next_epoch(*partition.state);
  decision.set_state(partition, next, {.what = Kind{change_to(partition, next)}, .text = text});
}

BrokerList target_of(const Assignment& assignment) {
  return minus(assignment.replicas, assignment.removing);
}

bool counts_as_moving(const ClusterState& cluster, const PartitionImage& partition) {
  return partition.assignment.is_moving() || cluster.unended_moves.contains(partition.id);
}

// A cancellation, or a change of the order alone, can finish at once.
bool may_finish(const PartitionImage& partition) {
  if (!partition.assignment.is_moving()) return true;
  return partition.state && minus(target_of(partition.assignment), partition.state->isr).empty();
}

void finish_move(Decision& decision, const PartitionImage& partition) {
  const BrokerList removing = partition.assignment.removing;
  decision.record(AssignmentRecord{partition.id, {target_of(partition.assignment)}});
  decision.cluster.unended_moves.erase(partition.id);
  if (!partition.state) decision.cluster.unended_moves.insert(partition.id);
  const BrokerList online = decision.cluster.online(partition.replicas());
  const std::string text = fmt::format("{} has moved: its replicas are {}.",
                                       to_string(partition.id), to_string(partition.replicas()));
  // A change of the order alone does not move the leader. A preferred election does that.
  if (!partition.state || contains(online, partition.leader())) {
    start_new_epoch<event::ReassignmentFinished>(decision, partition, text);
  } else {
    if (const auto next = elect_after_move(*partition.state, online)) {
      install_leader(decision, partition, *next, event::ElectionStrategy::kReassignment,
                     "the first live replica of the new list that is in the ISR");
    }
    decision.note(partition, {.what = event::ReassignmentFinished{}, .text = text});
  }
  retire_replicas(decision, partition, removing);
}

// There is no election until the move finishes, even if the partition has no leader.
void advance_move(Decision& decision, const PartitionImage& partition, std::string_view verb) {
  if (may_finish(partition)) return finish_move(decision, partition);
  start_new_epoch<event::ReassignmentStarted>(
      decision, partition,
      fmt::format("{} {} to move to {}. Until all of those are in sync, its replicas "
                  "are {}.",
                  to_string(partition.id), verb, to_string(target_of(partition.assignment)),
                  to_string(partition.replicas())));
}

std::optional<Refusal> check_target(const ClusterState& cluster, const PartitionImage& partition,
                                    const BrokerList& target) {
  if (auto refusal = check_replica_list(target)) return refusal;
  const Assignment meanwhile = begin_move(partition.assignment, target);
  if (meanwhile.replicas.size() > kReplicasPerPartitionMax) {
    return Refusal{Error::kInvalidReplicaAssignment,
                   fmt::format("The old and the new replicas together would be {}, and a partition "
                               "has at most {}. Drop some of the old ones first.",
                               meanwhile.replicas.size(), kReplicasPerPartitionMax)};
  }
  const BrokerList absent = minus(meanwhile.adding, cluster.online(meanwhile.adding));
  if (absent.empty()) return std::nullopt;
  return Refusal{Error::kInvalidReplicaAssignment,
                 fmt::format("Replicas can only be added to live brokers. Start {} first.",
                             to_string(absent))};
}

std::optional<Refusal> move_partition(Decision& decision, const TopicPartition& id,
                                      std::optional<BrokerList> target) {
  const PartitionImage* partition = decision.image.find(id);
  if (partition == nullptr) {
    return Refusal{Error::kUnknownTopicOrPartition, "There is no such partition."};
  }
  const Assignment before = partition->assignment;
  if (!target) {
    if (!before.is_moving())
      return Refusal{Error::kNoReassignmentInProgress, "It is not being moved."};
    target = minus(before.replicas, before.adding);
  } else if (auto refusal = check_target(decision.cluster, *partition, *target)) {
    return refusal;
  }
  decision.record(AssignmentRecord{id, begin_move(before, *target)});
  // These are the replicas that an earlier target was adding, and that this target does not have.
  retire_replicas(decision, *partition, minus(before.replicas, partition->replicas()));
  advance_move(decision, *partition, "is");
  if (partition->state) return std::nullopt;
  return Refusal{Error::kUnknownServerError,
                 "The new list is recorded, but the partition has never had a leader. As in Kafka, "
                 "it gets one when a broker next starts or fails."};
}

}  // namespace

Assignment begin_move(const Assignment& current, const BrokerList& target) {
  const BrokerList origin = minus(current.replicas, current.adding);
  Assignment next{
      .replicas = target, .adding = minus(target, origin), .removing = minus(origin, target)};
  next.replicas.insert(next.replicas.end(), next.removing.begin(), next.removing.end());
  return next;
}

wire::AlterPartitionReassignmentsResponse reassign(
    Decision& decision, const wire::AlterPartitionReassignmentsRequest& request) {
  wire::AlterPartitionReassignmentsResponse response;
  for (const auto& topic : request.topics) {
    auto& results = response.topics.emplace_back(topic.name).partitions;
    for (const auto& [index, target] : topic.partitions) {
      results.push_back({index});
      if (const auto refusal = move_partition(decision, {topic.name, index}, target)) {
        results.back() = {index, refusal->error, refusal->message};
      }
    }
  }
  return response;
}

wire::ListPartitionReassignmentsResponse list_reassignments(
    Decision& decision, const wire::ListPartitionReassignmentsRequest& request) {
  wire::ListPartitionReassignmentsResponse response;
  for (const TopicPartition& id : decision.cluster.named_or_all(request.topics)) {
    const PartitionImage* partition = decision.image.find(id);
    if (partition == nullptr || !partition->assignment.is_moving()) continue;
    const auto& [replicas, adding, removing, directories] = partition->assignment;
    wire::topic_entry(response.topics, id.topic)
        .partitions.push_back({id.index, replicas, adding, removing});
  }
  return response;
}

void finish_move_if_ready(Decision& decision, const PartitionImage& partition) {
  if (counts_as_moving(decision.cluster, partition) && may_finish(partition)) {
    finish_move(decision, partition);
  }
}

void resume_moves(Decision& decision, const std::optional<BrokerList>& started) {
  for (const PartitionImage* partition : decision.image.partitions()) {
    if (!counts_as_moving(decision.cluster, *partition)) continue;
    const BrokerList target = target_of(partition->assignment);
    if (!started || minus(target, *started) != target) {
      advance_move(decision, *partition, "is still");
    }
  }
}

}  // namespace brokerlab
