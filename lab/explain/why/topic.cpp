// The answers for a partition and for a topic, with reassignments and deletions.
#include <fmt/core.h>
#include <algorithm>

#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/explain/why/findings.h"
#include "lab/explain/why/transactions.h"

namespace brokerlab::lab {
namespace {

constexpr int kPartitionsExplainedMax = 8;

Explanation troubles_of(const Evidence& evidence, const PartitionStatus& partition) {
  Explanation out;
  for (const BrokerId id : partition.assignment.replicas) {
    // For the lab's own brokers, the findings below name the fault that is the cause.
    const BrokerStatus* const broker = evidence.cluster.find(id);
    if (broker != nullptr && broker->started_by_hand()) explain_never_told(evidence, *broker, out);
  }
  explain_leadership(evidence, partition, out);
  explain_move(evidence, partition, out);
  explain_isr(evidence, partition, out);
  explain_open_transaction(evidence, partition, out);
  explain_refused_producer(evidence, partition, out);
  const auto audit = evidence.audits.find(partition.partition.topic);
  if (audit == evidence.audits.end()) return out;
  explain_records(evidence, audit->second, partition, out);
  explain_losses(evidence, audit->second, partition, out);
  explain_torn(evidence, audit->second, partition, out);
  return out;
}

Finding explain_deletion(const Evidence& evidence, const std::string& topic) {
  Finding finding{"deleting", {claim::Deleting{topic}}};
  const JournalEntry* const beginning =
      evidence.events.last({kinds_of<event::TopicDeleting>()}, [&](const JournalEntry& entry) {
        return entry.event.what.as<event::TopicDeleting>()->topic == topic;
      });
  trace(evidence, finding, beginning);
  Repair repair(evidence);
  for (const BrokerId holder : evidence.cluster.deleting.at(topic)) {
    const Obstacles silence = ObstacleFinder(evidence).silencing(holder);
    blame(evidence, finding,
          silence.empty() ? worst_of(obstacles_to_orders(evidence, holder)) : silence);
    repair.registers(holder);
  }
  finding.reasons.emplace_back(
      claim::Rule{"A deletion ends when each broker with a replica has told the controller that "
                  "the replica is gone."});
  finding.remedy = repair.remedy();
  return finding;
}

}  // namespace

void explain_move(const Evidence& evidence, const PartitionStatus& partition, Explanation& out) {
  if (!partition.assignment.is_moving()) return;
  const TopicPartition& id = partition.partition;
  claim::Moving move{id};
  const bool is_kraft = evidence.cluster.is_kraft();
  const bool waits_only_for_new =
      is_kraft && partition.assignment.adding.size() >= partition.assignment.removing.size();
  for (const BrokerId replica : partition.assignment.replicas) {
    if (contains(partition.assignment.removing, replica)) continue;
    move.target.push_back(replica);
    const bool counts = !waits_only_for_new || contains(partition.assignment.adding, replica);
    if (counts && (!partition.state || !contains(partition.state->isr, replica)))
      move.awaited.push_back(replica);
  }
  Finding finding{"moving", {move}};
  // A new controller, or a broker that returns, takes the move up again. The first of those events
  // has the request as its cause.
  const JournalEntry* const start = evidence.events.last(
      evidence.about(id, kinds_of<event::ReassignmentStarted>()), [&](const JournalEntry& entry) {
        const JournalEntry* const cause = evidence.events.find(entry.event.cause);
        return is_kraft || cause == nullptr || cause->actor == "ctl";
      });
  trace(evidence, finding, start);
  Repair repair(evidence);
  repair.leads(partition);
  for (const BrokerId replica : move.awaited) {
    if (partition.state) explain_absence(evidence, partition, replica, finding);
    repair.joins_isr(partition, replica);
  }
  finding.reasons.emplace_back(
      claim::Rule{is_kraft ? "A reassignment ends when every added replica is in the ISR. If the "
                             "list gets shorter, all of the new list must be. It has no timeout."
                           : "A reassignment ends when every replica of the new list is in the "
                             "ISR. It has no timeout."});
  finding.remedy =
      repair.remedy(fmt::format("Or give it up: ctl reassign {} --cancel", to_string(id)));
  const Assignment& lists = partition.assignment;
  if (is_kraft && std::ranges::find_first_of(lists.adding, lists.removing) != lists.adding.end()) {
    finding.reasons.emplace_back(
        claim::Rule{"A second target that adds no replica keeps the list of added replicas of the "
                    "first. If it removes one of those, the move can never end."});
    finding.remedy = repair.remedy();
    finding.remedy.commands.insert(
        finding.remedy.commands.end(),
        {fmt::format("reassign {} --cancel", to_string(id)),
         fmt::format("reassign {} {}", to_string(id), to_string(move.target))});
  } else if (move.awaited.empty() || (!is_kraft && evidence.cluster.offline(partition))) {
    finding.reasons.emplace_back(
        claim::Rule{"The controller checks that when a leader adds a replica to the ISR, or when "
                    "it is asked again, and not after an election."});
    finding.remedy.commands.push_back(
        fmt::format("reassign {} {}", to_string(id), to_string(move.target)));
  }
  out.push_back(finding);
}

Explanation explain_partition(const Evidence& evidence, const TopicPartition& id) {
  if (evidence.cluster.deleting.contains(id.topic)) return {explain_deletion(evidence, id.topic)};
  if (const auto forgotten = explain_forgotten_topic(evidence, id.topic)) return {*forgotten};
  const PartitionStatus& partition = evidence.cluster.partition(id);
  Explanation out = troubles_of(evidence, partition);
  if (evidence.cluster.offline(partition)) return out;
  // It comes before the replicas that are outside the ISR, whose chains often begin as its chain
  // does.
  const auto absence = std::ranges::find(out, "outside-isr", &Finding::about);
  out.insert(absence, explain_election(evidence, partition));
  return out;
}

Explanation explain_topic(const Evidence& evidence, const std::string& topic) {
  if (evidence.cluster.deleting.contains(topic)) return {explain_deletion(evidence, topic)};
  if (const auto forgotten = explain_forgotten_topic(evidence, topic)) return {*forgotten};
  const std::vector<PartitionStatus>& partitions = evidence.cluster.topic(topic).partitions;
  Explanation out;
  int explained = 0;
  for (const PartitionStatus& partition : partitions) {
    const Explanation troubles = troubles_of(evidence, partition);
    if (troubles.empty()) continue;
    if (++explained > kPartitionsExplainedMax) {
      out.push_back(
          {.about = "more",
           .headline = {claim::Rule{"More partitions have a trouble than are shown here."}},
           .remedy = {.advice = "The next one is explained by: ctl why " +
                                to_string(partition.partition)}});
      break;
    }
    out.insert(out.end(), troubles.begin(), troubles.end());
  }
  if (out.empty()) out.push_back({"healthy", {claim::Healthy{topic, std::ssize(partitions)}}});
  return out;
}

}  // namespace brokerlab::lab
