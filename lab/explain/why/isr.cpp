// Which replicas are in the ISR, and what that means for writes.
#include <fmt/core.h>
#include <algorithm>
#include <functional>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/throttles.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr claim::Rule kDropRule{
    "A follower is dropped only when it has lacked a record for replica.lag.time.max.ms. Until "
    "then acks=all waits for it."};
constexpr claim::Rule kOldDropRule{
    "As in Kafka 2.0 and earlier, a silent follower is dropped even if it lacks nothing "
    "(lab.history.drop.idle.followers)."};

// The value that the leader uses. It is read from the metadata, since the leader may be
// unreachable.
std::size_t min_isr_setting(const Snapshot& cluster, const PartitionStatus& partition) {
  const auto stored = [&](BrokerId owner) {
    const auto found = cluster.dynamic_settings.find(owner);
    return found != cluster.dynamic_settings.end() ? found->second : Properties{};
  };
  for (const Properties& settings :
       {cluster.topic(partition.partition.topic).settings, stored(partition.leader()),
        stored(kNoBroker), cluster.broker(partition.leader()).settings}) {
    const auto found = settings.find("min.insync.replicas");
    if (found != settings.end()) return integer_in(found->second).value_or(1);
  }
  return 1;
}

// Nothing unless the follower's log is known to be a beginning of the leader's.
std::optional<claim::Behind> how_far_behind(const Evidence& evidence,
                                            const PartitionStatus& partition, BrokerId id) {
  const ReplicaView* const leader = evidence.leader_view(partition);
  const ReplicaView* const follower = evidence.cluster.replica(id, partition.partition);
  if (leader == nullptr || follower == nullptr) return std::nullopt;
  const Offset last = follower->log_end + -1;
  if (last >= Offset{0} &&
      (!epoch_at(*leader, last) || epoch_at(*leader, last) != epoch_at(*follower, last)))
    return std::nullopt;
  return claim::Behind{id, partition.partition, leader->log_end - follower->log_end};
}

bool drops_idle_followers(const Snapshot& cluster, const PartitionStatus& partition) {
  const Properties& settings = cluster.broker(partition.leader()).settings;
  const auto found = settings.find("lab.history.drop.idle.followers");
  return found != settings.end() && lower_case(found->second) == "true";
}

Obstacles obstacles_to_isr_changes(const Evidence& evidence, const PartitionStatus& partition) {
  const ObstacleFinder now(evidence);
  const BrokerId controller = evidence.cluster.controller;
  if (evidence.cluster.is_kraft()) return obstacles_to_orders(evidence, partition.leader());
  if (controller == kNoBroker) return now.outage();
  const Obstacles obstacles =
      now.outage() + now.silencing(controller) + now.between(partition.leader(), controller);
  // A leader that the controller cannot reach may not know the controller, the live brokers or the
  // leader epoch.
  const auto& view = evidence.cluster.broker(partition.leader()).view;
  const bool is_informed =
      view && view->controller == controller &&
      std::ranges::is_permutation(view->live_brokers, evidence.cluster.live()) &&
      !has_missed_epoch(evidence, partition, partition.leader());
  return is_informed ? obstacles : obstacles + obstacles_to_orders(evidence, partition.leader());
}

void note_missed_epochs(const Evidence& evidence, const PartitionStatus& partition,
                        BrokerId follower, Finding& finding) {
  for (const BrokerId id : {follower, partition.leader()}) {
    if (!evidence.cluster.broker(id).view || !has_missed_epoch(evidence, partition, id)) continue;
    finding.reasons.emplace_back(
        has_old_folder(evidence, partition.partition, id)
            ? Claim(claim::HasOldFolder{id, partition.partition})
            : claim::MissedEpoch{id, partition.partition, partition.state->leader_epoch});
  }
}

// Whether the leader will be rid of a follower that does not fetch.
void explain_dropping(const Evidence& evidence, const PartitionStatus& partition,
                      Finding& finding) {
  Obstacles obstacles = obstacles_to_isr_changes(evidence, partition);
  std::erase_if(obstacles, [](const Obstacle& each) { return each.only_slows(); });
  finding.reasons.emplace_back(drops_idle_followers(evidence.cluster, partition) ? kOldDropRule
                                                                                 : kDropRule);
  if (obstacles.empty()) return;
  finding.reasons.emplace_back(
      claim::Rule{"Only the controller may change an ISR, at the leader's request."});
  blame(evidence, finding, obstacles);
}

// A follower for which the leader waits, and that fetches slowly or not at all.
void explain_presence(const Evidence& evidence, const PartitionStatus& partition, BrokerId id,
                      Explanation& out) {
  const BrokerStatus* const broker = evidence.cluster.find(id);
  Finding finding{"still-in-isr"};
  Obstacles obstacles = worst_of(obstacles_to_fetching(evidence, partition, id));
  if (!contains(partition.state->isr, id)) {
    finding = {"acks-all-waits", {claim::LeaderStillCounts{id, partition.partition}}};
    trace(evidence, finding, departure_from_isr(evidence, partition.partition, id), id);
    blame(evidence, finding, worst_of(obstacles_to_orders(evidence, partition.leader())));
    finding.remedy = Repair(evidence).leads(partition).remedy();
    return out.push_back(finding);
  }
  if (broker == nullptr) return;
  if (broker->state != ProcessState::kRunning) {
    finding = explain_silence(evidence, *broker);
    finding.about = "acks-all-waits";
    finding.headline.emplace_back(claim::AcksAllWaits{id, partition.partition});
    if (evidence.cluster.is_kraft()) explain_dropping(evidence, partition, finding);
  } else {
    // The slowness of the leader has a finding of its own.
    const auto is_leaders = [&](const Obstacle& each) {
      const auto* const slow = std::get_if<claim::HasFault>(&each.claim);
      return slow != nullptr && !slow->fault.has_target() &&
             slow->fault.subject == raw(partition.leader());
    };
    const bool is_stuck = has_missed_epoch(evidence, partition, id) && is_told_all(evidence, id);
    if (std::ranges::all_of(obstacles, is_leaders) && !is_stuck) return;
    finding.headline = {
        claim::HinderedInIsr{id, partition.partition,
                             !is_stuck && std::ranges::all_of(obstacles, &Obstacle::only_slows)}};
    note_missed_epochs(evidence, partition, id, finding);
    blame(evidence, finding, obstacles);
    if (const auto behind = how_far_behind(evidence, partition, id))
      finding.reasons.insert(finding.reasons.begin(), *behind);
    explain_dropping(evidence, partition, finding);
  }
  finding.remedy = Repair(evidence).joins_isr(partition, id).remedy();
  out.push_back(finding);
}

void explain_open_proposal(const Evidence& evidence, const PartitionStatus& partition,
                           Explanation& out) {
  const Obstacles obstacles = worst_of(obstacles_to_isr_changes(evidence, partition));
  const JournalEntry* const refusal = refused_proposal(evidence, partition);
  if (obstacles.empty() && refusal == nullptr) return;  // The answer is on its way.
  Finding finding{"isr-change-waits",
                  {claim::IsrChangeOpen{partition.leader(), partition.partition}}};
  if (refusal != nullptr) trace(evidence, finding, refusal);
  blame(evidence, finding, obstacles);
  finding.reasons.emplace_back(
      claim::Rule{"Only the controller may change an ISR. Until it has agreed, acks=all waits for "
                  "the members of both "
                  "the old ISR and the new one."});
  Repair repair(evidence);
  repair.leads(partition);
  if (std::ranges::any_of(obstacles, [](const Obstacle& each) {
        return each.only_slows() || std::holds_alternative<claim::CannotConnect>(each.claim);
      }))
    repair.lifts(obstacles);
  if (refusal != nullptr && !evidence.cluster.is_kraft() &&
      !has_missed_epoch(evidence, partition, partition.leader()))
    repair.restarts(partition.leader());
  finding.remedy = repair.remedy();
  out.push_back(finding);
}

// A silent broker is gone for one reason, and may have a cut that would keep it out as well.
void blame_further_cuts(const Evidence& evidence, const PartitionStatus& partition, BrokerId id,
                        Finding& finding) {
  Obstacles cuts =
      obstacles_to_orders(evidence, id) + ObstacleFinder(evidence).between(id, partition.leader());
  std::erase_if(cuts, [](const Obstacle& each) {
    return !std::holds_alternative<claim::CannotConnect>(each.claim);
  });
  blame(evidence, finding, cuts);
}

Finding explain_refusal(const Evidence& evidence, const PartitionStatus& partition,
                        const claim::BelowMinIsr& shortage) {
  Finding finding{"acks-all-refused", {claim::RefusesAcksAll{partition.partition}}};
  finding.reasons = {shortage, claim::Rule{"acks=1 writes are accepted, but the high watermark "
                                           "does not move, so nobody can read them."}};
  Repair repair(evidence);
  std::size_t members = shortage.isr.size();
  for (const BrokerId id : partition.assignment.replicas) {
    if (contains(shortage.isr, id)) {
      if (id != partition.leader()) repair.joins_isr(partition, id);
      continue;
    }
    if (!contains(partition.state->isr, id))
      trace(evidence, finding, departure_from_isr(evidence, partition.partition, id), id);
    if (members++ >= shortage.min_isr) continue;
    repair.joins_isr(partition, id);
    if (is_silent(evidence, id)) blame_further_cuts(evidence, partition, id, finding);
  }
  finding.remedy = repair.remedy();
  return finding;
}

}  // namespace

const JournalEntry* departure_from_isr(const Evidence& evidence, const TopicPartition& id,
                                       BrokerId replica, std::optional<EventId> before) {
  EventQuery changes = evidence.changes_of(id);
  changes.before = before;
  const auto change_in = [](const JournalEntry& entry) {
    return entry.event.what.shared<event::PartitionChange>();
  };
  const JournalEntry* const earlier = evidence.events.last(changes, [&](const JournalEntry& entry) {
    const auto change = change_in(entry);
    return change && contains(change->isr, replica);
  });
  if (earlier != nullptr) changes.after = earlier->id;
  // If it was taken off the list and added again, it has been outside since it was added.
  const auto has_change = [&](const JournalEntry& entry) { return change_in(entry).has_value(); };
  const JournalEntry* const left = evidence.events.first(changes, has_change);
  const JournalEntry* const unlisted =
      evidence.events.last(changes, [&](const JournalEntry& entry) {
        const auto change = change_in(entry);
        return change && !contains(change->replicas, replica);
      });
  if (unlisted == nullptr)
    return earlier == nullptr && evidence.events.complete_since() ? nullptr : left;
  changes.after = unlisted->id;
  const JournalEntry* const added = evidence.events.first(changes, has_change);
  // A move that is cancelled without a leader records no new list.
  const JournalEntry* const end_of_move = evidence.events.last(changes, std::not_fn(has_change));
  if (end_of_move != nullptr) changes.after = end_of_move->id;
  const JournalEntry* const added_again = evidence.events.first(changes, has_change);
  if (added_again != nullptr && added_again->event.what.is<event::ReassignmentStarted>())
    return added_again;
  return added != nullptr ? added : left;
}

std::optional<claim::BelowMinIsr> below_min_isr(const Evidence& evidence,
                                                const PartitionStatus& partition) {
  const ReplicaView* const leader = evidence.leader_view(partition);
  if (leader == nullptr) return std::nullopt;
  // A leader that is out of touch has the replica list of its own epoch, and may have older
  // settings.
  std::size_t replicas = partition.assignment.replicas.size();
  if (has_missed_epoch(evidence, partition, partition.leader())) {
    (void)evidence.events.last(
        evidence.changes_of(partition.partition), [&](const JournalEntry& entry) {
          const auto change = entry.event.what.shared<event::PartitionChange>();
          if (change) replicas = change->replicas.size();
          return change && change->leader_epoch <= leader->leader_epoch;
        });
  }
  const std::size_t min_isr = std::min(min_isr_setting(evidence.cluster, partition), replicas);
  const auto& metrics = evidence.cluster.broker(partition.leader()).view->metrics;
  const auto count = std::ranges::find(metrics, "UnderMinIsrPartitionCount", &MetricView::name);
  if (leader->isr.size() >= min_isr || (count != metrics.end() && count->value == 0))
    return std::nullopt;
  return claim::BelowMinIsr{partition.partition, leader->isr, min_isr};
}

Obstacles obstacles_to_fetching(const Evidence& evidence, const PartitionStatus& partition,
                                BrokerId follower) {
  const ObstacleFinder now(evidence);
  Obstacles obstacles = now.between(follower, partition.leader());
  const ReplicaView* const own = evidence.cluster.replica(follower, partition.partition);
  const ReplicaView* const leaders = evidence.leader_view(partition);
  if (own != nullptr && leaders != nullptr && own->leader_epoch == leaders->leader_epoch)
    return obstacles;
  // The two must be in the same leader epoch, and only the controller can tell them of a new one.
  for (const BrokerId id : {follower, partition.leader()}) {
    if (has_missed_epoch(evidence, partition, id) && now.halting(id).empty())
      obstacles = obstacles + now.silencing(id) + obstacles_to_orders(evidence, id);
  }
  return obstacles;
}

void explain_absence(const Evidence& evidence, const PartitionStatus& partition, BrokerId id,
                     Finding& finding) {
  const Snapshot& cluster = evidence.cluster;
  trace(evidence, finding, departure_from_isr(evidence, partition.partition, id), id);
  const Obstacles silence = ObstacleFinder(evidence).silencing(id);
  if (!silence.empty()) {
    blame(evidence, finding, silence);
    if (partition.leader() != kNoBroker) blame_further_cuts(evidence, partition, id, finding);
    if (std::holds_alternative<claim::Down>(silence[0].claim))
      finding.reasons.emplace_back(
          claim::Rule{"Kafka never moves a replica to another broker by itself."});
    return;
  }
  if (!cluster.broker(id).registered) finding.reasons.push_back(why_not_live(evidence, id));
  if (cluster.offline(partition)) {
    finding.reasons.insert(finding.reasons.end(),
                           {claim::Offline{partition.partition},
                            claim::Rule{"A replica can catch up only with a leader."}});
    return;
  }
  const Obstacles obstacles = obstacles_to_fetching(evidence, partition, id);
  if (const auto behind = how_far_behind(evidence, partition, id))
    finding.reasons.emplace_back(*behind);
  note_missed_epochs(evidence, partition, id, finding);
  const bool can_fetch = std::ranges::all_of(obstacles, &Obstacle::only_slows);
  blame(
      evidence, finding,
      worst_of(can_fetch ? obstacles + obstacles_to_isr_changes(evidence, partition) : obstacles));
  if (can_fetch && is_throttled(cluster, partition.partition))
    finding.reasons.emplace_back(claim::Throttled{partition.partition});
  if (!can_fetch && drops_idle_followers(cluster, partition))
    finding.reasons.emplace_back(kOldDropRule);
  finding.reasons.emplace_back(
      claim::Rule{"A follower joins once it has fetched up to the high watermark, and the "
                  "controller has accepted the "
                  "leader's request to add it."});
}

void explain_isr(const Evidence& evidence, const PartitionStatus& partition, Explanation& out) {
  if (!partition.state) return;
  const TopicPartition& id = partition.partition;
  const ReplicaView* const leader = evidence.leader_view(partition);
  if (leader != nullptr && !evidence.cluster.offline(partition) &&
      evidence.cluster.broker(partition.leader()).state == ProcessState::kRunning) {
    if (const auto shortage = below_min_isr(evidence, partition))
      out.insert(out.begin(), explain_refusal(evidence, partition, *shortage));
    for (const BrokerId member : without(leader->isr, partition.leader()))
      explain_presence(evidence, partition, member, out);
    if (leader->isr_change_pending) explain_open_proposal(evidence, partition, out);
  }
  for (const BrokerId replica : partition.assignment.replicas) {
    if (contains(partition.state->isr, replica)) continue;
    Finding finding{"outside-isr", {claim::OutsideIsr{replica, id}}};
    explain_absence(evidence, partition, replica, finding);
    const BrokerStatus* const broker = evidence.cluster.find(replica);
    const bool is_down = broker == nullptr || !broker->process;
    finding.remedy =
        Repair(evidence)
            .joins_isr(partition, replica)
            .remedy(is_down ? "Or give its replica to another broker: ctl reassign" : "");
    out.push_back(finding);
  }
}

}  // namespace brokerlab::lab
