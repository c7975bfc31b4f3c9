#include "lab/explain/why/repair.h"

#include <fmt/core.h>
#include <algorithm>
#include <iterator>

#include "brokerd/base/text.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/cluster/quorum.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/explain/why/folder_owners.h"

namespace brokerlab::lab {

const JournalEntry* refused_proposal(const Evidence& evidence, const PartitionStatus& partition) {
  const ReplicaView* const leader = evidence.leader_view(partition);
  if (leader == nullptr || !leader->isr_change_pending) return nullptr;
  EventQuery query = evidence.about(
      partition.partition,
      kinds_of<event::IsrChangeRefused, event::IsrShrinkProposed, event::IsrExpandProposed>());
  const JournalEntry* const latest = evidence.events.last(query, [&](const JournalEntry& entry) {
    return broker_of_actor(entry.actor) == partition.leader();
  });
  return latest != nullptr && latest->event.what.is<event::IsrChangeRefused>() ? latest : nullptr;
}

bool has_missed_epoch(const Evidence& evidence, const PartitionStatus& partition, BrokerId broker) {
  const ReplicaView* const view = evidence.cluster.replica(broker, partition.partition);
  return partition.state && (view == nullptr || view->leader_epoch < partition.state->leader_epoch);
}

bool is_told_all(const Evidence& evidence, BrokerId broker) {
  const Snapshot& cluster = evidence.cluster;
  const BrokerStatus* const controller = cluster.find(cluster.controller);
  const BrokerStatus* const status = cluster.find(broker);
  return !cluster.is_kraft() && controller != nullptr && cluster.beats(*controller) &&
         !cluster.faults.outage && controller->view && controller->view->is_controller &&
         !controller->view->controller_busy && !contains(controller->view->undelivered, broker) &&
         status != nullptr && status->registered && cluster.beats(*status) && status->serves();
}

bool has_old_folder(const Evidence& evidence, const TopicPartition& id, BrokerId broker) {
  using namespace event;
  const EventId deletion = evidence.about(id, {}).after;
  if (deletion == EventId::kNone || evidence.cluster.is_kraft()) return false;
  const JournalEntry* const latest =
      evidence.events.last({.kinds = kinds_of<BecameLeader, BecameFollower, ReplicaDeleted>(),
                            .partition = id,
                            .subject = broker});
  return latest != nullptr && latest->id < deletion && !latest->event.what.is<ReplicaDeleted>() &&
         evidence.events.last(
             {.kinds = kinds_of<Wipe, Swap>(), .subject = broker, .after = latest->id}) == nullptr;
}

void Repair::takes_role(const PartitionStatus& partition, BrokerId broker) {
  if (has_old_folder(evidence_, partition.partition, broker)) {
    chores_.insert(
        fmt::format("Stop broker {}, delete the folder {} from its log folder, and start it again.",
                    broker, to_string(partition.partition)));
  } else if (has_missed_epoch(evidence_, partition, broker) && is_told_all(evidence_, broker)) {
    restarts(broker);
  }
}

Repair& Repair::lifts(const Obstacles& obstacles) {
  for (const Obstacle& obstacle : obstacles) {
    if (const auto* paused = std::get_if<claim::Paused>(&obstacle.claim)) {
      paused_.insert(paused->broker);
    } else if (const auto* down = std::get_if<claim::Down>(&obstacle.claim)) {
      down_.insert(down->broker);
    } else if (kraft_claim_in<claim::WaitsToRegister>(obstacle.claim) == nullptr) {
      heals_ = true;
    }
  }
  return *this;
}

// Nobody can tell which broker will have which role, so any fault may be in the way.
void Repair::expect_other_roles() { heals_ = heals_ || !evidence_.cluster.faults.faults.empty(); }

Repair& Repair::has_controller() {
  const Snapshot& cluster = evidence_.cluster;
  if (!has_working_controller(cluster)) expect_other_roles();
  // The voters that can elect a leader need no help from the others.
  const bool needs_help = !has_working_controller(cluster) && !can_elect_controller(cluster);
  Obstacles obstacles = now_.against_quorum();
  std::erase_if(obstacles, [&](const Obstacle& each) { return !needs_help && !each.only_slows(); });
  return lifts(obstacles);
}

Repair& Repair::registers(BrokerId broker) {
  const Snapshot& cluster = evidence_.cluster;
  lifts(now_.silencing(broker) + now_.outage());
  const BrokerStatus* const status = cluster.find(broker);
  if (status != nullptr && status->view && status->view->state > BrokerState::kRunning)
    restarts(broker);  // It is stopping.
  if (status != nullptr && status->has_lost_znode) restarts(broker);
  if (status != nullptr && has_lost_registration(cluster, *status))
    chores_.insert(fmt::format(
        "Kill broker {}, wipe it if the controllers have lost their disks, and start it again.",
        broker));
  // A trap or a fault of the disk that has not yet struck may do so during the repair.
  heals_ = heals_ || std::ranges::any_of(cluster.faults.faults, [&](const shm::Fault& fault) {
             return fault.kind != shm::Fault::Kind::kCut &&
                    (fault.subject == raw(broker) || fault.subject == raw(cluster.controller));
           });
  if (cluster.is_kraft()) return has_controller();
  const BrokerStatus* const controller = cluster.find(cluster.controller);
  if (controller == nullptr || !cluster.beats(*controller)) {
    expect_other_roles();
    return *this;
  }
  return lifts(now_.between(controller->id, broker));
}

// The controller would elect it with its empty log, and the others would cut theirs to match.
bool Repair::passes_over_wiped_leader(const PartitionStatus& partition) {
  const JournalEntry* const erasure = erasure_of_last_leader(evidence_, partition);
  if (erasure == nullptr || !erasure->event.what.is<event::Wipe>()) return false;
  const BrokerStatus& wiped = evidence_.cluster.broker(subject_of(*erasure));
  const BrokerList others = without(partition.assignment.replicas, wiped.id);
  if (others.empty() || wiped.is_voter || wiped.started_by_hand()) return false;
  const auto eligible = std::ranges::find_first_of(others, partition.state->elr);
  registers(eligible != others.end() ? *eligible : others.front());
  held_back_ = wiped.id;
  last_commands_ = {"settle", "elect unclean " + to_string(partition.partition),
                    fmt::format("start {}", wiped.id)};
  return true;
}

// A member of the ELR may leave it on its return. Once all have, the last known leader is elected.
void Repair::elects_eligible(const PartitionStatus& partition) {
  if (passes_over_wiped_leader(partition)) return;
  const BrokerList& replicas = partition.assignment.replicas;
  const BrokerList awaited = awaited_leaders(partition);
  for (const BrokerId id : awaited) {
    if (contains(replicas, id)) registers(id);
  }
  const bool can_all_lead =
      std::ranges::all_of(awaited, [&](BrokerId id) { return contains(replicas, id); });
  if (can_all_lead && !(partition.state->isr.empty() && partition.state->last_known_elr.empty()))
    return;
  // A reassignment has taken away a broker that it waits for, or a new setting has cleared the ELR.
  last_commands_ = {"settle", "elect unclean " + to_string(partition.partition)};
  registers(replicas.front());
}

Repair& Repair::leads(const PartitionStatus& partition) {
  const Snapshot& cluster = evidence_.cluster;
  if (!cluster.offline(partition)) {
    const BrokerId leader = partition.leader();
    if (is_silent(evidence_, leader)) expect_other_roles();
    if (cluster.is_kraft() && is_silent(evidence_, leader)) {
      // It may leave the ISR on its return, and the lead may pass to a member that is dead too.
      for (const BrokerId id : partition.assignment.replicas) {
        if (contains(partition.state->isr, id) || contains(partition.state->elr, id)) registers(id);
      }
    }
    takes_role(partition, leader);
    return registers(leader);
  }
  expect_other_roles();
  if (cluster.is_kraft()) {
    elects_eligible(partition);
    return *this;
  }
  BrokerList candidates = partition.assignment.replicas;
  if (partition.state)
    std::erase_if(candidates, [&](BrokerId id) { return !contains(partition.state->isr, id); });
  if (candidates.empty()) {
    // A reassignment has taken away every member of the ISR.
    last_commands_ = {"settle", "elect unclean " + to_string(partition.partition)};
    return registers(partition.assignment.replicas.front());
  }
  // A controller holds an election when a broker registers, and not for one that is registered
  // already.
  if (is_told_all(evidence_, candidates.front())) restarts(candidates.front());
  // If the ISR still has several members, the next controller will keep only one of those that are
  // dead.
  for (const BrokerId member : partition.state ? candidates : BrokerList{candidates.front()})
    registers(member);
  return *this;
}

Repair& Repair::joins_isr(const PartitionStatus& partition, BrokerId follower) {
  const Snapshot& cluster = evidence_.cluster;
  leads(partition).registers(follower);
  if (!cluster.offline(partition) || has_old_folder(evidence_, partition.partition, follower))
    takes_role(partition, follower);
  if (cluster.offline(partition)) return *this;
  const BrokerId leader = partition.leader();
  lifts(now_.between(follower, leader));
  // The lead may soon go back to the preferred replica.
  const BrokerId preferred = partition.assignment.replicas.front();
  heals_ = heals_ || (preferred != follower &&
                      cluster.faults.find_cut(raw(follower), raw(preferred)) != nullptr);

  if (cluster.is_kraft()) return *this;
  heals_ = heals_ || cluster.faults.find_cut(raw(leader), raw(cluster.controller)) != nullptr;

  if (refused_proposal(evidence_, partition) != nullptr &&
      !has_missed_epoch(evidence_, partition, leader))
    restarts(leader);
  return *this;
}

Repair& Repair::restarts(BrokerId broker) {
  restarted_.insert(broker);
  expect_other_roles();
  return lifts(now_.halting(broker));
}

// No broker can start before the controllers. A voter that has lost its disk would vote for any
// candidate, so it starts after the others.
BrokerList Repair::starting_order() const {
  using namespace event;
  const auto rank = [&](BrokerId id) {
    if (!contains(evidence_.cluster.voters(), id)) return 2;
    const JournalEntry* const latest =
        evidence_.events.last({.kinds = kinds_of<Wipe, BrokerStarting>(), .subject = id});
    return latest != nullptr && latest->event.what.is<Wipe>() ? 1 : 0;
  };
  BrokerList order = without({down_.begin(), down_.end()}, held_back_);
  std::ranges::stable_sort(order, {}, rank);
  return order;
}

Remedy Repair::remedy(std::string advice) const {
  Remedy remedy;
  std::vector<std::string> sentences(chores_.begin(), chores_.end());
  const bool is_lab_down =
      std::ranges::none_of(evidence_.cluster.nodes(),
                           [](const BrokerStatus* each) { return each->process.has_value(); }) &&
      !down_.empty() && lab_down_since_start(evidence_, *down_.begin()) != nullptr;
  FolderOwners folders(evidence_);
  for (const BrokerStatus* const node : evidence_.cluster.nodes()) {
    if (is_lab_down || down_.contains(node->id) || node->id == held_back_)
      std::ranges::move(folders.give_back(node->id), std::back_inserter(remedy.commands));
  }
  if (is_lab_down) {
    remedy.commands.emplace_back("up");
    return remedy;
  }
  if (held_back_ != kNoBroker && evidence_.cluster.broker(held_back_).process)
    remedy.commands.push_back(fmt::format("kill {}", held_back_));
  if (heals_) remedy.commands.emplace_back("heal");
  for (const BrokerId id : without({paused_.begin(), paused_.end()}, held_back_))
    remedy.commands.push_back(fmt::format("resume {}", id));
  for (const BrokerId id : starting_order()) {
    const BrokerStatus* const broker = evidence_.cluster.find(id);
    if (broker != nullptr && broker->started_by_hand()) {
      sentences.push_back(fmt::format("{} was started by hand, so start it again in that way.",
                                      capitalized(evidence_.cluster.name(id))));
    } else {
      if (broker != nullptr && remembers_other_leader(evidence_.cluster, *broker))
        remedy.commands.push_back(fmt::format("wipe {}", id));
      remedy.commands.push_back(fmt::format("start {}", id));
    }
  }
  for (const BrokerId id : restarted_) {
    if (!down_.contains(id) && id != held_back_)
      remedy.commands.push_back(fmt::format("restart {}", id));
  }
  remedy.commands.insert(remedy.commands.end(), last_commands_.begin(), last_commands_.end());
  remedy.needs_hand = !sentences.empty();
  if (!advice.empty()) sentences.push_back(std::move(advice));
  remedy.advice = join(sentences, " ");
  return remedy;
}

}  // namespace brokerlab::lab
