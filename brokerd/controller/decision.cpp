#include "brokerd/controller/decision.h"

namespace brokerlab {

void Decision::set_state(PartitionInfo& partition, LeaderAndIsr next, Event why) {
  next.partition_epoch =
      partition.state ? after(partition.state->partition_epoch) : PartitionEpoch{0};
  next.controller_epoch = cluster.epoch;
  why.facts.push_back({"leader", raw(next.leader)});
  why.facts.push_back({"previous_leader", raw(partition.leader())});
  why.facts.push_back({"leader_epoch", raw(next.leader_epoch)});
  why.facts.push_back({"isr", next.isr});
  why.facts.push_back({"replicas", partition.replicas()});
  partition.state = next;
  states.push_back({partition.id, std::move(next)});
  changed.insert(partition.id);
  note(partition, std::move(why));
}

void Decision::note(const PartitionInfo& partition, Event event) {
  event.partition = partition.id;
  if (event.cause == EventId::kNone) event.cause = cause;
  events.push_back(std::move(event));
}

void Decision::give_roles(const PartitionInfo& partition, const BrokerList& replicas) {
  if (!partition.state) return;
  for (const BrokerId replica : replicas) roles[replica].insert(partition.id);
}

}  // namespace brokerlab
