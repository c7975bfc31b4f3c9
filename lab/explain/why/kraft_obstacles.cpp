// The obstacles that only KRaft mode has. There a broker opens every connection to the controller,
// and the controller works only with a majority of the voters.
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/quorum.h"
#include "lab/explain/why/obstacles.h"

namespace brokerlab::lab {

BrokerList ObstacleFinder::quorum_leaders() const {
  if (is_present_ && evidence_.cluster.controller != kNoBroker)
    return {evidence_.cluster.controller};
  BrokerList leaders;
  (void)evidence_.events.last({kinds_of<event::ControllerElected>()},
                              [&](const JournalEntry& entry) {
                                if (entry.time > to_) return false;
                                if (!contains(leaders, subject_of(entry)))
                                  leaders.push_back(subject_of(entry));
                                return entry.time < from_;
                              });
  return leaders;
}

Obstacles ObstacleFinder::cut_from(BrokerId node, const BrokerList& controllers) const {
  const shm::Voters voters = voters_of(evidence_.cluster);
  std::map<EventId, BrokerList> by_cause;
  for (const shm::FaultTable& table : tables_) {
    for (const shm::Fault& fault : table.faults) {
      for (const BrokerId controller : controllers) {
        if (table.drops_to_controller(fault, raw(node), raw(controller), voters) &&
            !contains(by_cause[fault.cause], controller))
          by_cause[fault.cause].push_back(controller);
      }
    }
  }
  Obstacles found = voters.is_broker(raw(node)) ? outage() : Obstacles{};
  for (const auto& [cause, unreachable] : by_cause)
    found.push_back({claim::CutFromControllers{node, unreachable}, cause});
  return found;
}

// While no controller is active, a broker is cut off only if it can reach none of them.
Obstacles ObstacleFinder::cut_from_active(BrokerId broker) const {
  const Snapshot& cluster = evidence_.cluster;
  if (!is_present_ || cluster.controller != kNoBroker) return cut_from(broker, quorum_leaders());
  const BrokerList others = without(cluster.voters(), broker);
  const bool reaches_one = std::ranges::any_of(
      others, [&](BrokerId voter) { return cluster.reaches_controller(broker, voter); });
  return reaches_one ? Obstacles{} : cut_from(broker, others);
}

Obstacles ObstacleFinder::waiting_to_register(BrokerId broker) const {
  const BrokerStatus* const status = evidence_.cluster.find(broker);
  if (!is_present_ || !evidence_.cluster.is_kraft() || status == nullptr || !status->is_broker ||
      status->state != ProcessState::kRunning ||
      (status->view && status->view->epoch != kNoBrokerEpoch))
    return {};
  const JournalEntry* const start =
      evidence_.events.last({.kinds = kinds_of<event::BrokerStarting>(), .subject = broker});
  Obstacles found = {
      {claim::WaitsToRegister{broker}, start != nullptr ? start->id : EventId::kNone}};
  // The metadata still has its last process, so the end of that process is a cause too.
  const bool is_remembered = status->registered || status->session;
  if (const JournalEntry* end =
          start != nullptr && is_remembered ? end_of_process_before(evidence_, *start) : nullptr)
    found.push_back({claim::WaitsToRegister{broker}, end->id});
  return found;
}

Obstacles ObstacleFinder::against_voters() const {
  BrokerList listening = evidence_.cluster.voters();
  Obstacles found;
  for (const BrokerId voter : evidence_.cluster.voters()) {
    const Obstacles halts = halting(voter);
    found = found + halts;
    if (is_present_ && !halts.empty()) listening = without(listening, voter);
  }
  for (const BrokerId voter : listening) {
    const BrokerList others = without(listening, voter);
    found = found + cut_from(voter, others) + slowing(voter) + delaying(voter, others);
  }
  return found;
}

Obstacles ObstacleFinder::against_leader(BrokerId leader) const {
  const Snapshot& cluster = evidence_.cluster;
  Obstacles of_followers;
  std::size_t unhindered = 1;
  std::size_t fetching = 1;
  for (const BrokerId voter : without(cluster.voters(), leader)) {
    const Obstacles own =
        halting(voter) + cut_from(voter, {leader}) + slowing(voter) + delaying(voter, {leader});
    unhindered += own.empty() ? 1 : 0;
    fetching += only_slow(own) ? 1 : 0;
    of_followers = of_followers + own;
  }
  if (fetching >= cluster.majority())
    std::erase_if(of_followers, [](const Obstacle& each) { return !each.only_slows(); });
  if (unhindered >= cluster.majority()) of_followers.clear();
  const Obstacles halts = halting(leader);
  return is_present_ && !halts.empty() ? halts : halts + slowing(leader) + of_followers;
}

Obstacles ObstacleFinder::against_quorum() const {
  const Snapshot& cluster = evidence_.cluster;
  if (is_present_ && !has_working_controller(cluster) && !can_elect_controller(cluster))
    return against_voters();
  const BrokerList leaders = quorum_leaders();
  Obstacles found;
  for (const BrokerId leader : leaders) found = found + against_leader(leader);
  if (!is_present_) return leaders.empty() || !only_slow(found) ? found + against_voters() : found;
  if (has_working_controller(cluster)) return found;
  // Any voter may win the election, so the slowness of each counts.
  for (const BrokerId voter : cluster.voters())
    found = found + slowing(voter) + delaying(voter, cluster.voters());
  return found;
}

}  // namespace brokerlab::lab
