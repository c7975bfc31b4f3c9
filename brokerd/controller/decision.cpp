#include "brokerd/controller/decision.h"

#include <cassert>

namespace brokerlab {
namespace {

bool is_consistent(const LeaderAndIsr& state) {
  return !state.isr.empty() && (state.leader == kNoBroker || contains(state.isr, state.leader));
}

// The invariants that stand beside the fields of LeaderAndIsr.
bool may_follow(const std::optional<LeaderAndIsr>& before, const LeaderAndIsr& next) {
  if (!before) return is_consistent(next);
  if (!is_consistent(*before)) return true;  // It was read from damaged storage: no rule's fault.
  const bool is_same_term =
      next.leader_epoch == before->leader_epoch && next.leader == before->leader;
  return is_consistent(next) && (is_same_term || next.leader_epoch > before->leader_epoch);
}

}  // namespace

Decision::Decision(MetadataImage& writable, ClusterState& state, Settings& broker_settings,
                   EventId trigger)
    : image(writable),
      cluster(state),
      settings(broker_settings),
      cause(trigger),
      writable_(writable) {
  assert(&state.image == &writable);
}

void Decision::record(MetadataRecord change) {
  const bool fits = writable_.apply(change);
  assert(fits);
  records_.push_back(std::move(change));
}

void Decision::set_state(const PartitionImage& partition, LeaderAndIsr next, Event why) {
  assert(may_follow(partition.state, next));
  next.partition_epoch =
      partition.state ? after(partition.state->partition_epoch) : PartitionEpoch{0};
  next.controller_epoch = image.controller_epoch;
  if (!partition.state || partition.state->leader_epoch != next.leader_epoch) {
    in_new_epoch_.insert(partition.id);
  }
  record(LeaderAndIsrRecord{partition.id, std::move(next)});
  note(partition, std::move(why));
}

void Decision::note(const PartitionImage& partition, Event event) {
  event.partition = partition.id;
  if (event.cause == EventId::kNone) event.cause = cause;
  events.push_back(std::move(event));
}

event::PartitionChange change_to(const PartitionImage& partition, const LeaderAndIsr& next) {
  return {.leader = next.leader,
          .previous_leader = partition.leader(),
          .leader_epoch = next.leader_epoch,
          .isr = next.isr,
          .replicas = partition.replicas()};
}

}  // namespace brokerlab
