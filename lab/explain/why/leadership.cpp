// Who leads a partition, who believes so, and why.
#include <fmt/core.h>
#include <algorithm>
#include <set>

#include "brokerd/events/controller.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

const JournalEntry* last_change_of_leader(const Evidence& evidence, const TopicPartition& id) {
  return evidence.events.last(evidence.changes_of(id), [&](const JournalEntry& entry) {
    const auto change = entry.event.what.shared<event::PartitionChange>();
    // The quorum may have lost a change since it was recorded.
    if (change && evidence.cluster.is_kraft() &&
        change->leader_epoch > evidence.cluster.partition(id).state->leader_epoch)
      return false;
    return change && (change->leader != change->previous_leader ||
                      entry.event.what.is<event::LeaderElected>());
  });
}

std::string rack_of_all(const Snapshot& cluster, const BrokerList& replicas) {
  std::set<std::string> racks;
  for (const BrokerId id : replicas) {
    racks.insert(cluster.find(id) != nullptr ? cluster.find(id)->rack.value_or("") : "");
  }
  return racks.size() == 1 ? *racks.begin() : "";
}

Finding explain_offline(const Evidence& evidence, const PartitionStatus& partition) {
  const Snapshot& cluster = evidence.cluster;
  const TopicPartition& id = partition.partition;
  const BrokerList& replicas = partition.assignment.replicas;
  const BrokerList awaited = awaited_leaders(partition);
  Finding finding{"offline", {claim::Offline{id}}};
  if (partition.leader() != kNoBroker) {
    finding.reasons.emplace_back(claim::RegistryStillNames{partition.leader(), id});
  } else if (partition.state) {
    trace(evidence, finding, last_change_of_leader(evidence, id));
  }
  if (partition.state && partition.state->isr.empty() && cluster.is_kraft()) {
    explain_empty_isr(evidence, partition, last_change_of_leader(evidence, id), finding);
  } else if (partition.state) {
    finding.reasons.emplace_back(claim::IsrIs{id, partition.state->isr});
  }
  BrokerList stale;
  for (const BrokerId replica : replicas) {
    const bool is_live = contains(cluster.live(), replica);
    if (!contains(awaited, replica)) {
      if (is_live) stale.push_back(replica);
    } else if (is_live && cluster.is_kraft()) {
      stale.push_back(replica);  // It is the last known leader, and the ELR is not yet empty.
    } else if (is_live) {
      blame(evidence, finding, worst_of(obstacles_to_orders(evidence, cluster.controller)));
    } else {
      if (const JournalEntry* end = end_of_registration(evidence, replica))
        trace(evidence, finding, end);
      blame(evidence, finding, ObstacleFinder(evidence).silencing(replica));
      if (cluster.is_kraft())
        blame(evidence, finding, worst_of(obstacles_to_orders(evidence, replica)));
    }
  }
  if (cluster.controller == kNoBroker && !cluster.is_kraft())
    finding.reasons.emplace_back(claim::NoController{});
  if (const std::string rack = rack_of_all(cluster, replicas); !rack.empty())
    finding.reasons.emplace_back(claim::AllInRack{id, rack});
  finding.remedy = Repair(evidence).leads(partition).remedy();
  const std::string unclean = "elect unclean " + to_string(id);
  if (!stale.empty() && std::ranges::count(finding.remedy.commands, unclean) == 0) {
    finding.remedy.advice += fmt::format("Or let broker {} lead, and lose what it lacks: ctl {}",
                                         stale.front(), unclean);
  }
  return finding;
}

Finding explain_untold(const Evidence& evidence, const PartitionStatus& partition) {
  const BrokerId leader = partition.leader();
  Finding finding{"leader-not-told", {claim::LeaderNotTold{leader, partition.partition}}};
  trace(evidence, finding, last_change_of_leader(evidence, partition.partition));
  if (has_old_folder(evidence, partition.partition, leader))
    finding.reasons.emplace_back(claim::HasOldFolder{leader, partition.partition});
  blame(evidence, finding, worst_of(obstacles_to_orders(evidence, leader)));
  finding.reasons.emplace_back(
      claim::Rule{evidence.cluster.is_kraft()
                      ? "A broker learns its role only by fetching and replaying the metadata log."
                      : "A broker learns its role only from the controller's requests. While it "
                        "keeps its session, "
                        "the controller keeps retrying, and elects nobody else."});
  finding.remedy = Repair(evidence).leads(partition).remedy();
  return finding;
}

// It is empty if any registered follower can connect to the leader: then the leader is not the
// problem.
Obstacles cuts_from_followers(const Evidence& evidence, const PartitionStatus& partition) {
  const Snapshot& cluster = evidence.cluster;
  Obstacles cuts;
  for (const BrokerId id : without(partition.assignment.replicas, partition.leader())) {
    if (!contains(cluster.live(), id)) continue;
    if (cluster.faults.find_cut(raw(id), raw(partition.leader())) == nullptr) return {};
    cuts = cuts + worst_of(ObstacleFinder(evidence).between(id, partition.leader()));
  }
  return cuts;
}

// In KRaft mode a broker opens it only when it has heard that it is unfenced.
bool has_open_port(const Snapshot& cluster, BrokerId broker) {
  const auto& view = cluster.broker(broker).view;
  return !cluster.is_kraft() || (view && view->state >= BrokerState::kRunning);
}

void explain_unreachable(const Evidence& evidence, const PartitionStatus& partition,
                         Explanation& out) {
  const TopicPartition& id = partition.partition;
  const BrokerId leader = partition.leader();
  const ObstacleFinder now(evidence);
  const bool for_clients = evidence.cluster.faults.find_cut(shm::kClients, raw(leader)) != nullptr;
  const Obstacles cuts = for_clients ? worst_of(now.between(shm::kClients, leader))
                                     : cuts_from_followers(evidence, partition);
  const auto audit = evidence.audits.find(id.topic);
  Finding finding{"still-leads", {claim::UnreachableLeader{leader, id, for_clients}}};
  if (!cuts.empty()) {
    trace(evidence, finding, cuts);
    finding.remedy = Repair(evidence).lifts(cuts).leads(partition).remedy();
  } else if (audit != evidence.audits.end() && has_open_port(evidence.cluster, leader) &&
             audit->second.unreadable.contains(id.index) &&
             ObstacleFinder(evidence, audit->second.time, evidence.cluster.now)
                 .between(shm::kClients, leader)
                 .empty()) {
    finding.headline = {claim::DidNotAnswer{leader, id}};
    finding.origins.emplace_back(claim::CauseUnknown{});
    finding.remedy.advice = "Look for a real firewall rule, or for an overloaded machine. ";
  } else {
    return;
  }
  finding.reasons.emplace_back(claim::Rule{
      evidence.cluster.is_kraft() ? "The controller replaces a leader only when its session ends "
                                    "(broker.session.timeout.ms), and the broker itself opens the "
                                    "connection for its heartbeats. Nobody tests its port."
                                  : "The controller replaces a leader only when its session ends "
                                    "(zookeeper.session.timeout.ms), and "
                                    "heartbeats go to the registry. Nobody tests its port."});
  if (partition.state->isr.size() > 1)
    finding.remedy.advice += fmt::format("Or end its session: ctl kill {}", leader);
  out.push_back(finding);
}

void explain_slow_leader(const Evidence& evidence, const PartitionStatus& partition,
                         Explanation& out) {
  const Obstacles slowness = ObstacleFinder(evidence).slowing(partition.leader());
  if (slowness.empty()) return;
  Finding finding{"slow-leader", {claim::SlowLeader{partition.leader(), partition.partition}}};
  blame(evidence, finding, slowness);
  finding.reasons.emplace_back(
      claim::Rule{"A slow broker still sends its heartbeats, so it is not replaced. If it serves "
                  "fetches too late, it "
                  "drops its followers from the ISR, although they are healthy."});
  finding.remedy = Repair(evidence).lifts(slowness).remedy();
  out.push_back(finding);
}

void explain_waiting_faults(const Evidence& evidence, BrokerId leader, Explanation& out) {
  using enum shm::Fault::Kind;
  for (const shm::Fault& fault : evidence.cluster.faults.faults) {
    if (fault.subject != raw(leader) || fault.has_target() || fault.kind == kSlow ||
        fault.kind == kDiskSlow)
      continue;
    Finding& finding = out.emplace_back(Finding{"fault", {claim::HasFault{fault}}});
    trace(evidence, finding, evidence.events.find(fault.cause));
    finding.reasons = {
        claim::Rule{"Such a fault has no effect until a request or a write meets it."}};
    finding.remedy.commands = {fmt::format("heal {}", leader)};
  }
}

}  // namespace

Obstacles obstacles_to_orders(const Evidence& evidence, BrokerId broker) {
  const ObstacleFinder now(evidence);
  const BrokerId controller = evidence.cluster.controller;
  if (evidence.cluster.is_kraft()) return now.telling(controller, broker);
  if (controller == kNoBroker) return now.outage();
  return now.outage() + now.silencing(controller) + now.between(controller, broker);
}

Finding explain_election(const Evidence& evidence, const PartitionStatus& partition) {
  const TopicPartition& id = partition.partition;
  Finding finding{
      "leader", {claim::Leads{partition.leader(), id, evidence.leader_view(partition) != nullptr}}};
  trace(evidence, finding, last_change_of_leader(evidence, id));
  const BrokerId preferred = partition.assignment.replicas.front();
  if (preferred != partition.leader() && contains(partition.state->isr, preferred)) {
    finding.reasons = {
        claim::PreferredInSync{preferred, id},
        claim::Rule{"A working leader is replaced only by a preferred election "
                    "(auto.leader.rebalance.enable, leader.imbalance.check.interval.seconds)."}};
    finding.remedy.advice = "To move the lead back: ctl elect preferred " + to_string(id);
  }
  return finding;
}

Finding explain_zombie(const Evidence& evidence, const PartitionStatus& partition,
                       BrokerId zombie) {
  const TopicPartition& id = partition.partition;
  Finding finding{"zombie", {claim::Zombie{zombie, id}}};
  const EventQuery changes = evidence.changes_of(id);
  const JournalEntry* end = evidence.events.last(changes, [&](const JournalEntry& entry) {
    const auto change = entry.event.what.shared<event::PartitionChange>();
    return change && change->previous_leader == zombie && change->leader != zombie;
  });
  // In KRaft mode a deletion waits for no broker, so it may lead in an earlier topic of that name.
  if (end == nullptr && evidence.cluster.is_kraft() && changes.after != EventId::kNone)
    end = evidence.events.find(changes.after);
  trace(evidence, finding, end);
  const Obstacles silence = ObstacleFinder(evidence).silencing(zombie);
  blame(evidence, finding,
        silence.empty() ? worst_of(obstacles_to_orders(evidence, zombie)) : silence);
  if (evidence.cluster.is_kraft()) {
    finding.reasons.insert(
        finding.reasons.end(),
        {claim::BehindOnMetadata{zombie},
         claim::Rule{"A broker never fences itself. It leads until it replays the record that "
                     "names another leader, or none. Until then it acknowledges the acks=1 writes "
                     "that reach it, and another leader will not have those. It cannot shrink its "
                     "ISR, so acks=all waits for followers that no longer fetch from it."}});
    finding.remedy = Repair(evidence).registers(zombie).remedy();
    return finding;
  }
  finding.reasons.emplace_back(
      claim::Rule{"A leader stops leading only when the controller tells it of a new leader. Until "
                  "then it acknowledges "
                  "the acks=1 writes that reach it, and a new leader will not have those. It "
                  "cannot shrink its ISR, so "
                  "acks=all waits for followers that no longer fetch from it."});
  Repair repair(evidence);
  repair.registers(zombie);
  if (contains(partition.assignment.replicas, zombie) &&
      !contains(partition.assignment.removing, zombie)) {
    repair.leads(partition);
    if (!evidence.cluster.offline(partition) && is_told_all(evidence, zombie))
      repair.restarts(zombie);
  } else {
    repair.restarts(
        zombie);  // The controller sends it nothing about a partition that it no longer has.
  }
  finding.remedy = repair.remedy();
  return finding;
}

void explain_leadership(const Evidence& evidence, const PartitionStatus& partition,
                        Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  for (const BrokerId id : without(cluster.claimants(partition.partition), partition.leader())) {
    out.push_back(explain_zombie(evidence, partition, id));
  }
  if (cluster.offline(partition)) return out.push_back(explain_offline(evidence, partition));
  const BrokerStatus& leader = cluster.broker(partition.leader());
  if (is_silent(evidence, leader.id) && (leader.session || cluster.is_kraft())) {
    Finding& finding = out.emplace_back(explain_silence(evidence, leader));
    finding.about = "stalled";
    finding.headline.emplace_back(claim::SilentLeader{leader.id, partition.partition});
    blame(evidence, finding, ObstacleFinder(evidence).slowing(leader.id));
    finding.remedy = Repair(evidence)
                         .lifts(ObstacleFinder(evidence).between(shm::kClients, leader.id))
                         .leads(partition)
                         .remedy();
    return;
  }
  if (evidence.leader_view(partition) == nullptr)
    out.push_back(explain_untold(evidence, partition));
  if (evidence.leader_view(partition) != nullptr ||
      cluster.faults.find_cut(shm::kClients, raw(leader.id)) != nullptr)
    explain_unreachable(evidence, partition, out);
  explain_slow_leader(evidence, partition, out);
  explain_waiting_faults(evidence, leader.id, out);
}

}  // namespace brokerlab::lab
