#include "brokerd/kraft/controller/partition_change.h"

#include <algorithm>
#include <cassert>
#include <set>

namespace brokerlab::kraft {
namespace {

bool includes_all(const BrokerList& list, const BrokerList& members) {
  return std::ranges::all_of(members, [&](BrokerId each) { return contains(list, each); });
}

template <class Value>
std::optional<Value> if_changed(const Value& before, const Value& after) {
  return before == after ? std::nullopt : std::optional(after);
}

// From the ELR on, the winner is the whole ISR. After an unclean election nobody else is eligible.
void install_winner(LeaderAndIsr& next, Winner winner) {
  if (winner.leader == next.leader) return;
  if (winner.is_unclean || contains(next.elr, winner.leader)) next.isr = {winner.leader};
  next.elr = winner.is_unclean ? BrokerList{} : without(next.elr, winner.leader);
  next.recovering = next.recovering || winner.is_unclean;
  next.last_known_elr = winner.leader == kNoBroker ? BrokerList{next.leader} : BrokerList{};
  next.leader = winner.leader;
}

}  // namespace

void finish_reassignment_if_ready(Assignment& assignment, BrokerList& isr) {
  const auto without_removed = [&](BrokerList brokers) {
    std::erase_if(brokers, [&](BrokerId each) { return contains(assignment.removing, each); });
    return brokers;
  };
  const BrokerList replicas = without_removed(assignment.replicas);
  const BrokerList remaining_isr = without_removed(isr);
  if (remaining_isr.empty() || !includes_all(remaining_isr, assignment.adding)) return;
  // If the partition is to have fewer replicas than before, all of them must be in sync.
  const bool shrinks = assignment.adding.size() < assignment.removing.size();
  if (shrinks && !includes_all(remaining_isr, replicas)) return;
  assignment = {replicas};
  isr = remaining_isr;
}

BrokerList next_elr(const LeaderAndIsr& state, const BrokerList& next_isr, std::size_t min_isr,
                    BrokerId distrusted) {
  if (next_isr.size() >= min_isr) return {};  // The high watermark will move on.
  std::set<BrokerId> eligible(state.elr.begin(), state.elr.end());
  eligible.insert(state.isr.begin(), state.isr.end());
  std::erase_if(eligible,
                [&](BrokerId each) { return contains(next_isr, each) || each == distrusted; });
  return {eligible.begin(), eligible.end()};
}

Winner choose_leader(const LeaderAndIsr& next, const BrokerList& usable, BrokerId preferred,
                     Election election) {
  const BrokerList& complete = next.isr.empty() ? next.elr : next.isr;
  const auto may_lead = [&](BrokerId each) {
    return contains(usable, each) && contains(complete, each);
  };
  if (election == Election::kPreferred && may_lead(preferred)) return {preferred};
  if (may_lead(next.leader)) return {next.leader};
  if (const auto first = std::ranges::find_if(usable, may_lead); first != usable.end())
    return {*first};
  // No replica is known to be complete. The last leader is the best guess, and it needs no setting.
  if (complete.empty() && next.last_known_elr.size() == 1 &&
      contains(usable, next.last_known_elr.front())) {
    return {.leader = next.last_known_elr.front(), .is_unclean = true};
  }
  if (election == Election::kUnclean && !usable.empty())
    return {.leader = usable.front(), .is_unclean = true};
  return {kNoBroker};
}

record::PartitionChange change_towards(const PartitionImage& partition, PartitionGoal goal,
                                       const BrokerList& usable, std::size_t min_isr) {
  const LeaderAndIsr& state = *partition.state;
  finish_reassignment_if_ready(goal.assignment, goal.isr);
  const BrokerList& replicas = goal.assignment.replicas;
  BrokerList candidates = replicas;
  std::erase_if(candidates, [&](BrokerId each) { return !contains(usable, each); });

  LeaderAndIsr next = state;
  next.isr = goal.isr;
  next.recovering = goal.recovering;
  next.elr = next_elr(state, goal.isr, min_isr, goal.distrusted);
  install_winner(next, choose_leader(next, candidates, replicas.front(), goal.election));
  assert(std::ranges::none_of(next.elr, [&](BrokerId each) { return contains(next.isr, each); }));

  // A replica that has been removed must not fetch on, so that begins a new leader epoch too.
  const bool begins_epoch =
      next.leader != state.leader || !includes_all(replicas, partition.replicas());
  return {.isr = if_changed(state.isr, next.isr),
          .leader = begins_epoch ? std::optional(next.leader) : std::nullopt,
          .replicas = if_changed(partition.replicas(), replicas),
          .removing = if_changed(partition.assignment.removing, goal.assignment.removing),
          .adding = if_changed(partition.assignment.adding, goal.assignment.adding),
          .recovering = if_changed(state.recovering, next.recovering),
          .elr = if_changed(state.elr, next.elr),
          .last_known_elr = if_changed(state.last_known_elr, next.last_known_elr)};
}

}  // namespace brokerlab::kraft
