#include "brokerd/controller/election.h"

namespace brokerlab {

std::optional<LeaderAndIsr> elect_first_leader(const BrokerList& online) {
  if (online.empty()) return std::nullopt;
  return LeaderAndIsr{.leader = online.front(), .isr = online};
}

std::optional<LeaderAndIsr> elect_from_isr(const LeaderAndIsr& state, const BrokerList& online) {
  for (const BrokerId candidate : online) {
    if (!contains(state.isr, candidate)) continue;
    LeaderAndIsr next = in_next_epoch(state);
    next.leader = candidate;
    std::erase_if(next.isr, [&](BrokerId member) { return !contains(online, member); });
    return next;
  }
  return std::nullopt;
}

std::optional<LeaderAndIsr> elect_unclean(const LeaderAndIsr& state, const BrokerList& online) {
  if (online.empty()) return std::nullopt;
  LeaderAndIsr next = in_next_epoch(state);
  next.leader = online.front();
  next.isr = {next.leader};
  next.recovering = true;
  return next;
}

std::optional<LeaderAndIsr> elect_preferred(const LeaderAndIsr& state, BrokerId preferred,
                                            const BrokerList& online) {
  if (!contains(online, preferred) || !contains(state.isr, preferred)) return std::nullopt;
  LeaderAndIsr next = in_next_epoch(state);
  next.leader = preferred;
  return next;
}

std::optional<LeaderAndIsr> elect_after_move(const LeaderAndIsr& state, const BrokerList& online) {
  for (const BrokerId candidate : online) {
    if (auto next = elect_preferred(state, candidate, online)) return next;
  }
  return std::nullopt;
}

// Kafka: ZkReplicaStateMachine.doRemoveReplicasFromIsr.
std::optional<LeaderAndIsr> remove_from_isr(const LeaderAndIsr& state, BrokerId replica) {
  if (!contains(state.isr, replica)) return std::nullopt;
  LeaderAndIsr next = in_next_epoch(state);
  if (next.leader == replica) next.leader = kNoBroker;
  // The last member stays, although it is dead: only it is known to have every committed record.
  // It will be elected when it returns, whatever its disk holds by then.
  if (const BrokerList rest = without(next.isr, replica); !rest.empty()) next.isr = rest;
  return next;
}

LeaderAndIsr in_next_epoch(LeaderAndIsr state) {
  state.leader_epoch = after(state.leader_epoch);
  return state;
}

}  // namespace brokerlab
