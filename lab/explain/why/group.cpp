// What stops a group now. Most of that is a trouble of a partition: of the one in
// __consumer_offsets that holds the group, or of one that the group reads.
#include "lab/explain/why/group.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/why/transactions.h"

namespace brokerlab::lab {
namespace {

constexpr int kReadPartitionsExplainedMax = 4;

// A replica that is merely outside the ISR does not concern a group.
Explanation troubles_of_writes(const Evidence& evidence, const PartitionStatus& partition) {
  Explanation found;
  explain_isr(evidence, partition, found);
  std::erase_if(found, [](const Finding& each) { return each.about == "outside-isr"; });
  return found;
}

void add_for_group(Explanation& out, Finding finding, std::string about,
                   const claim::OfGroup& link) {
  finding.about = std::move(about);
  finding.headline.insert(finding.headline.begin(), link);
  out.push_back(std::move(finding));
}

void explain_coordinator(const Evidence& evidence, const GroupEvidence& group,
                         const PartitionStatus& home, Explanation& out) {
  using namespace claim::group;
  Explanation found;
  explain_leadership(evidence, home, found);
  for (const Finding& finding : found) {
    if (const auto* zombie = std::get_if<claim::Zombie>(&finding.headline.front())) {
      add_for_group(out, finding, "coordinator-zombie",
                    {group.name, ZombieCoordinator{zombie->broker}});
    } else if (finding.about == "offline" && evidence.leader_view(home) != nullptr) {
      // It has lost its session, and there is no controller to replace it.
      add_for_group(out, finding, "coordinator-zombie",
                    {group.name, ZombieCoordinator{home.leader()}});
    } else if (finding.about == "offline") {
      add_for_group(out, finding, "no-coordinator", {group.name, NoCoordinator{home.partition}});
    } else {
      add_for_group(out, finding, "coordinator-" + finding.about,
                    {group.name, NeedsCoordinator{home.leader()}});
    }
  }
  for (const Finding& finding : troubles_of_writes(evidence, home)) {
    add_for_group(out, finding,
                  finding.about == "acks-all-refused" ? "commits-refused" : "commits-wait",
                  {group.name, NeedsWrites{home.partition}});
  }
}

// If the group's log cannot be read, or has lost the group, its last assignment tells them.
std::set<TopicPartition> partitions_read_by(const Evidence& evidence, const GroupEvidence& group) {
  std::set<TopicPartition> partitions = group.partitions_read;
  const JournalEntry* const stable = evidence.events.last(
      {.kinds = kinds_of<event::GroupStable>(), .group = printable(group.name)});
  if (!partitions.empty() || stable == nullptr) return partitions;
  const std::string assigned = stable->event.what.as<event::GroupStable>()->committed.value_or("");
  for (const auto& [id, committed] : parse_offset_list(assigned)) {
    if (!evidence.cluster.topics.contains(id.topic)) continue;
    for (const PartitionStatus& each : evidence.cluster.topic(id.topic).partitions)
      partitions.insert(each.partition);
  }
  return partitions;
}

void explain_read_partitions(const Evidence& evidence, const GroupEvidence& group,
                             Explanation& out) {
  int explained = 0;
  for (const TopicPartition& id : partitions_read_by(evidence, group)) {
    const PartitionStatus* const partition = find_read_partition(evidence.cluster, id);
    if (partition == nullptr) continue;
    Explanation found;
    explain_leadership(evidence, *partition, found);
    // Consumers are given only the records below the high watermark.
    const ReplicaView* const leader = evidence.leader_view(*partition);
    if (leader != nullptr && leader->high_watermark < leader->log_end) {
      std::ranges::move(troubles_of_writes(evidence, *partition), std::back_inserter(found));
    }
    if (found.empty()) continue;
    if (++explained > kReadPartitionsExplainedMax) {
      out.push_back(
          {.about = "more",
           .headline = {claim::Rule{"More of its partitions have a trouble than are shown here."}},
           .remedy = {.advice = "The next one is explained by: ctl why " + to_string(id)}});
      return;
    }
    for (const Finding& finding : found) {
      add_for_group(out, finding, "partition-" + finding.about,
                    {group.name, claim::group::Reads{id}});
    }
  }
}

void explain_commits_out_of_range(const Evidence& evidence, const GroupEvidence& group,
                                  Explanation& out) {
  int explained = 0;
  for (const auto& [id, committed] : group.committed) {
    const PartitionStatus* const partition = find_read_partition(evidence.cluster, id);
    const ReplicaView* const leader =
        partition != nullptr ? evidence.leader_view(*partition) : nullptr;
    // A leader that is out of touch may have been replaced and elected again without knowing it.
    if (leader == nullptr || leader->leader_epoch != partition->state->leader_epoch ||
        committed < Offset{0})
      continue;
    const Offset limit =
        std::clamp(committed, std::min(leader->log_start, leader->log_end), leader->log_end);
    if (limit == committed) continue;
    if (++explained > kReadPartitionsExplainedMax) return;
    Finding& finding = out.emplace_back(Finding{
        "commit-out-of-range",
        {claim::OfGroup{group.name, claim::group::CommitOutOfRange{id, committed, limit}}}});
    finding.reasons.emplace_back(
        claim::Rule{"A member that starts there gets OFFSET_OUT_OF_RANGE, and continues where "
                    "auto.offset.reset says."});
    if (committed > limit) {
      finding.reasons.emplace_back(claim::Rule{
          "If the log grows past the commit first, the member skips records and gets no error."});
      finding.remedy.advice = "To see whether the log has lost records: ctl why " + to_string(id);
    }
  }
}

void explain_state(const Evidence& evidence, const GroupEvidence& group,
                   const CoordinatedGroup& held, Explanation& out) {
  using namespace claim::group;
  const auto add = [&](const char* about, const claim::group::Any& that) -> Finding& {
    return out.emplace_back(Finding{about, {claim::OfGroup{group.name, that}}});
  };
  if (held.state == GroupState::kEmpty) {
    // Beside another trouble, consumers may well be running, and be unable to join.
    const char* const advice = out.empty() ? "To read on, start a consumer in the group." : "";
    add("no-members", Empty{}).remedy.advice = advice;
  } else if (held.state == GroupState::kStable) {
    add("stable", Stable{held.status.generation, held.status.members})
        .reasons.emplace_back(claim::Rule{"A member that has died keeps its partitions until its "
                                          "session.timeout.ms has passed."});
  } else if (held.state == GroupState::kCompletingRebalance) {
    const std::string member =
        held.entered->event.what.as<event::GenerationStarted>()->member.value_or("");
    add("rebalance-waits", AwaitsAssignment{member}).chain.emplace(held.entered->id, held.entered);
  } else {
    Finding& finding = add("rebalance-waits", AwaitsJoins{held.status.awaited,
                                                          held.status.first_awaited.value_or("")});
    trace_rebalance(evidence, group, finding, *held.entered);
    if (held.status.awaited == 0) {
      finding.reasons.emplace_back(
          claim::Rule{"A group that was empty waits for group.initial.rebalance.delay.ms."});
      return;
    }
    if (const auto timeout_ms =
            held.entered->event.what.as<event::RebalanceStarted>()->timeout_ms) {
      finding.reasons.emplace_back(
          claim::OfGroup{group.name, WaitsAtMost{Milliseconds{*timeout_ms}}});
    }
    finding.reasons.emplace_back(
        claim::Rule{"A consumer joins again only when its program polls. If it sends no heartbeat, "
                    "it is removed when its session.timeout.ms has passed."});
    finding.remedy.advice = "Let that member poll, or wait until it is removed.";
  }
}

// The broker that a client asks creates the topic, by its own setting. So this is the lowest one.
// Nothing if the lab does not know the settings of a broker.
std::optional<std::int64_t> offsets_factor(const Snapshot& cluster) {
  std::optional<std::int64_t> lowest;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.started_by_hand()) return std::nullopt;
    lowest = std::min(lowest.value_or(INT64_MAX), offsets_factor_in(broker.settings));
  }
  return lowest;
}

Explanation explain_missing_offsets_topic(const Evidence& evidence, const GroupEvidence& group) {
  const Snapshot& cluster = evidence.cluster;
  const JournalEntry* const attempt =
      evidence.events.last({kinds_of<event::OffsetsTopicNeeded, event::OffsetsTopicRefused>()});
  const std::int64_t factor = offsets_factor(cluster).value_or(0);
  const bool lacks_brokers = std::ssize(cluster.live()) < factor;
  if (attempt == nullptr && !lacks_brokers) return {};
  Finding finding{"no-offsets-topic", {claim::OfGroup{group.name, claim::group::NoOffsetsTopic{}}}};
  if (attempt != nullptr) finding.chain.emplace(attempt->id, attempt);
  if (lacks_brokers) {
    finding.reasons.emplace_back(claim::OfGroup{
        group.name, claim::group::TooFewBrokers{std::ssize(cluster.live()), factor}});
  }
  finding.reasons.emplace_back(
      claim::Rule{"It is created when a client looks for a coordinator, and never with fewer "
                  "replicas than that setting asks for."});
  if (std::ssize(cluster.brokers) < factor) {
    finding.remedy.advice = fmt::format(
        "Add brokers until there are {}, beginning with `ctl start {}`. Or lower the setting: "
        "`ctl down`, then `ctl up --set offsets.topic.replication.factor={}`.",
        factor, raw(cluster.brokers.back().id) + 1, cluster.brokers.size());
    finding.remedy.needs_hand = true;
    return {finding};
  }
  Repair repair(evidence);
  for (const BrokerStatus& broker : cluster.brokers) {
    if (lacks_brokers && !broker.registered)
      blame(evidence, finding, ObstacleFinder(evidence).silencing(broker.id));
    repair.registers(broker.id);
  }
  finding.remedy = repair.remedy();
  return {finding};
}

// Its coordinator is the reason for a group to be unknown only if that cannot look for it.
bool is_unknown_group(const Evidence& evidence, const GroupEvidence& group) {
  return group.is_log_read && group.partitions_read.empty() &&
         evidence.events.last({.group = printable(group.name)}) == nullptr;
}

}  // namespace

const PartitionStatus* find_read_partition(const Snapshot& cluster, const TopicPartition& id) {
  const auto topic = cluster.topics.find(id.topic);
  if (topic == cluster.topics.end() || id.index < 0 ||
      id.index >= std::ssize(topic->second.partitions))
    return nullptr;
  return &topic->second.partitions[id.index];
}

Explanation explain_group(const Evidence& evidence, const GroupEvidence& group) {
  if (evidence.cluster.deleting.contains(kOffsetsTopic))
    return explain_topic(evidence, kOffsetsTopic);
  const PartitionStatus* const home = home_of_group(evidence.cluster, group.name);
  if (home == nullptr) return explain_missing_offsets_topic(evidence, group);
  Explanation out;
  explain_coordinator(evidence, group, *home, out);
  if (out.empty() && is_unknown_group(evidence, group)) return {};
  explain_read_partitions(evidence, group, out);
  for (const TopicPartition& id : group.partitions_read) {
    if (const PartitionStatus* read = find_read_partition(evidence.cluster, id))
      explain_open_transaction(evidence, *read, out);
  }
  explain_commits_out_of_range(evidence, group, out);
  explain_leaving(evidence, group, out);
  if (evidence.leader_view(*home) != nullptr && !evidence.cluster.offline(*home)) {
    if (const auto held = group_at(evidence.events, group.name, home->leader()))
      explain_state(evidence, group, *held, out);
  }
  explain_rereads(evidence, group, out);
  explain_rebalances(evidence, group, out);
  if (evidence.cluster.offline(*home)) return out;
  Finding coordinator = explain_election(evidence, *home);
  coordinator.about = "coordinator";
  coordinator.headline = {
      claim::OfGroup{group.name, claim::group::Coordinates{home->leader(), home->partition}}};
  coordinator.reasons.clear();
  coordinator.remedy = {};
  out.push_back(coordinator);
  return out;
}

}  // namespace brokerlab::lab
