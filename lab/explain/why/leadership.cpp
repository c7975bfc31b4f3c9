#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "lab/cluster/protocol/probe.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

const JournalEntry* last_change_of_leader(const Evidence& evidence, const TopicPartition& id) {
  return evidence.last([&](const JournalEntry& entry) {
    if (entry.event.partition != id) return false;
    const auto change = entry.event.what.shared<event::PartitionChange>();
    return change && change->leader != change->previous_leader;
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
  const std::string name = to_string(partition.partition);
  const BrokerList& replicas = partition.assignment.replicas;
  const BrokerList isr = partition.state ? partition.state->isr : replicas;
  Finding finding{"offline", name + " is offline."};
  if (partition.leader() == kNoBroker) {
    finding.chain = evidence.chain_to(last_change_of_leader(evidence, partition.partition));
  } else {
    finding.chain = evidence.chain_to(evidence.last([&](const JournalEntry& entry) {
      return subject_of(entry) == partition.leader() &&
             entry.event.what.is<event::SessionExpired, event::BrokerStopped>();
    }));
    finding.reason =
        fmt::format("No controller has updated the registry, which still names broker {}. ",
                    partition.leader());
  }
  BrokerList stale;
  for (const BrokerId id : cluster.live()) {
    if (contains(replicas, id) && !contains(isr, id)) stale.push_back(id);
  }
  finding.reason +=
      fmt::format("Only the ISR ({}) is known to have every committed record.", to_string(isr));
  if (const std::string rack = rack_of_all(cluster, replicas); !rack.empty()) {
    finding.reason += fmt::format(" All its replicas are in rack {}.", rack);
  }
  const BrokerStatus* const successor = cluster.find(isr.front());
  finding.remedy = fmt::format("Bring back broker {}: ctl {} {}.", isr.front(),
                               successor == nullptr || !successor->process ? "start"
                               : successor->state == ProcessState::kPaused ? "resume"
                                                                           : "heal",
                               isr.front());
  if (!stale.empty()) {
    finding.remedy += fmt::format(" Or let {} lead, and lose what it lacks: ctl elect unclean {}",
                                  name_brokers({stale.front()}), name);
  }
  return finding;
}

// The chain to an event that a cut caused, with the event of that cut added.
Timeline with_cut(const Evidence& evidence, Timeline chain, const shm::Fault* cut) {
  if (cut == nullptr) return chain;
  return merged(std::move(chain), evidence.chain_to(evidence.find(cut->cause)));
}

Finding explain_untold(const Evidence& evidence, const PartitionStatus& partition) {
  const BrokerId leader = partition.leader();
  return Finding{
      "leader-not-told",
      fmt::format("Broker {} has been elected for {}, but has not been told.", leader,
                  to_string(partition.partition)),
      with_cut(evidence, evidence.chain_to(last_change_of_leader(evidence, partition.partition)),
               evidence.cluster.faults.find_cut(raw(evidence.cluster.controller), raw(leader))),
      "A broker learns its role only from the controller's requests. It keeps its session, so "
      "the controller keeps retrying, and elects nobody else.",
      fmt::format("ctl heal {0}, or end its session: ctl kill {0}", leader)};
}

// Null if any registered follower can reach the leader: then the leader is not the problem.
const shm::Fault* cut_from_followers(const Snapshot& cluster, const PartitionStatus& partition) {
  const shm::Fault* cut = nullptr;
  for (const BrokerId id : without(partition.assignment.replicas, partition.leader())) {
    if (!contains(cluster.live(), id)) continue;
    cut = cluster.faults.find_cut(raw(id), raw(partition.leader()));
    if (cut == nullptr) break;
  }
  return cut;
}

std::optional<Finding> explain_unreachable(const Evidence& evidence,
                                           const PartitionStatus& partition) {
  const auto& [topic, index] = partition.partition;
  const BrokerId leader = partition.leader();
  const shm::Fault* cut = evidence.cluster.faults.find_cut(shm::kClients, raw(leader));
  const char* who = "No client can";
  if (cut == nullptr) {
    cut = cut_from_followers(evidence.cluster, partition);
    if (cut != nullptr) who = "No follower can";
  }
  if (cut == nullptr &&
      probe_leader(evidence.context, evidence.cluster, leader, topic, {index}).empty()) {
    return std::nullopt;
  }
  const bool has_successor = partition.state->isr.size() > 1;
  return Finding{
      "still-leads",
      fmt::format("{} reach broker {}, and yet it still leads {}.", who, leader,
                  to_string(partition.partition)),
      with_cut(evidence, {}, cut),
      std::string(cut != nullptr ? ""
                                 : "It did not answer just now, though the lab has cut no link. "
                                   "Look for a real firewall rule. ") +
          "Its heartbeats still reach the registry, and the controller elects only when a session "
          "ends (zookeeper.session.timeout.ms). Nobody tests its port.",
      fmt::format("Repair the link{}. {}", cut != nullptr ? ": ctl heal" : "",
                  has_successor
                      ? fmt::format("Or end its session: ctl kill {}", leader)
                      : "It is alone in the ISR, so killing it takes the partition offline.")};
}

Finding explain_election(const Evidence& evidence, const PartitionStatus& partition) {
  const std::string name = to_string(partition.partition);
  Finding finding{"leader", fmt::format("Broker {} leads {}.", partition.leader(), name),
                  evidence.chain_to(last_change_of_leader(evidence, partition.partition))};
  const BrokerId preferred = partition.assignment.replicas.front();
  if (preferred != partition.leader() && contains(partition.state->isr, preferred)) {
    finding.reason = fmt::format(
        "Broker {} is the preferred leader and is in sync, but a working leader is replaced only "
        "by a preferred election (auto.leader.rebalance.enable, "
        "leader.imbalance.check.interval.seconds).",
        preferred);
    finding.remedy = "ctl elect preferred " + name;
  }
  return finding;
}

}  // namespace

Finding explain_zombie(const Evidence& evidence, const PartitionStatus& partition,
                       BrokerId zombie) {
  return {
      "zombie",
      fmt::format("Broker {} still believes that it leads {}.", zombie,
                  to_string(partition.partition)),
      evidence.chain_to(last_change_of_leader(evidence, partition.partition)),
      "A leader stops leading only when the controller tells it to, and the controller does not "
      "talk to a broker that has no session or that it cannot reach. It acknowledges acks=1 "
      "writes, which will be lost. It cannot acknowledge acks=all: its followers no longer fetch "
      "from it, "
      "and it may not shrink the ISR.",
      fmt::format(
          "ctl {} {}. It then learns of the new leader, and truncates its log.",
          evidence.cluster.broker(zombie).state == ProcessState::kPaused ? "resume" : "heal",
          zombie)};
}

void explain_leadership(const Evidence& evidence, const PartitionStatus& partition,
                        Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  for (const BrokerId id : without(cluster.claimants(partition.partition), partition.leader())) {
    out.push_back(explain_zombie(evidence, partition, id));
  }
  if (cluster.offline(partition)) return out.push_back(explain_offline(evidence, partition));
  const BrokerStatus& leader = cluster.broker(partition.leader());
  if (!cluster.beats(leader)) {
    Finding& finding = out.emplace_back(explain_silence(evidence, leader));
    finding.about = "stalled";
    finding.text += fmt::format(" Until then it leads {}.", to_string(partition.partition));
  } else if (!contains(cluster.claimants(partition.partition), leader.id)) {
    out.push_back(explain_untold(evidence, partition));
  } else if (const auto finding = explain_unreachable(evidence, partition)) {
    out.push_back(*finding);
  }
  out.push_back(explain_election(evidence, partition));
}

}  // namespace brokerlab::lab
