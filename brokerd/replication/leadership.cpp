#include "brokerd/replication/leadership.h"

#include <algorithm>

namespace brokerlab {

Follower* Leadership::find(BrokerId id) {
  const auto follower = std::ranges::find(followers, id, &Follower::id);
  return follower == followers.end() ? nullptr : &*follower;
}

// Kafka: Partition.makeLeader and Replica.resetReplicaState.
Leadership begin_leadership(const std::optional<Leadership>& previous, BrokerId self,
                            const BrokerList& replicas, const BrokerList& isr, Offset log_end,
                            Instant now) {
  Leadership known = previous.value_or(Leadership{});
  Leadership leadership{.epoch_start = log_end, .isr = isr};
  for (const BrokerId id : without(replicas, self)) {
    // Members get a whole lag limit to find their leader.
    Follower follower{.id = id, .caught_up_at = contains(isr, id) ? now : kLongAgo};
    if (const Follower* before = known.find(id)) {
      follower.log_end = before->log_end;
      follower.log_start = before->log_start;
      follower.fetched_at = follower.caught_up_at;
      follower.leader_end_at_fetch = log_end;
    }
    leadership.followers.push_back(follower);
  }
  return leadership;
}

// Kafka: Replica.updateFetchStateOrThrow.
void note_fetch(Follower& follower, Offset fetch_offset, Offset leader_end, Instant now) {
  if (fetch_offset >= leader_end) {
    follower.caught_up_at = now;
  } else if (fetch_offset >= follower.leader_end_at_fetch) {
    // Under steady writes nobody is ever quite at the end. It is enough to have reached where the
    // end was at the fetch before.
    follower.caught_up_at = std::max(follower.caught_up_at, follower.fetched_at);
  }
  follower.log_end = fetch_offset;
  follower.fetched_at = now;
  follower.leader_end_at_fetch = leader_end;
}

// Kafka: ReplicaState.isCaughtUp.
bool is_caught_up(const Follower& follower, Offset leader_end, Instant now,
                  const IsrPolicy& policy) {
  // However long it has been silent, it lacks no record.
  if (follower.log_end == leader_end && !policy.drop_idle_followers) return true;
  return now - follower.caught_up_at <= policy.lag_max;
}

// The minimum ISR sets no limit here: a leader may shrink the ISR to itself alone.
// Kafka: Partition.getOutOfSyncReplicas.
BrokerList followers_to_remove(const Leadership& leadership, Offset leader_end, Instant now,
                               const IsrPolicy& policy) {
  if (leadership.proposed_isr) return {};  // It is not known which ISR there is to shrink.
  BrokerList late;
  for (const Follower& follower : leadership.followers) {
    if (contains(leadership.isr, follower.id) && !is_caught_up(follower, leader_end, now, policy)) {
      late.push_back(follower.id);
    }
  }
  return late;
}

// Kafka: Partition.needsExpandIsr.
bool may_join_isr(const Leadership& leadership, const Follower& follower, Offset high_watermark) {
  if (leadership.proposed_isr || contains(leadership.isr, follower.id)) return false;
  // A new leader's high watermark may trail what the old leader had committed. All of that lies
  // before the start of this epoch.
  return follower.log_end >= high_watermark && follower.log_end >= leadership.epoch_start;
}

BrokerList maximal_isr(const Leadership& leadership) {
  const bool is_growing =
      leadership.proposed_isr && leadership.proposed_isr->size() > leadership.isr.size();
  return is_growing ? *leadership.proposed_isr : leadership.isr;
}

// Kafka: Partition.maybeIncrementLeaderHW.
std::optional<Offset> committable_offset(const Leadership& leadership, Offset leader_end,
                                         const BrokerList& alive, Instant now,
                                         const IsrPolicy& policy) {
  if (leadership.isr.size() < policy.min_isr && !policy.commit_below_min_isr) return std::nullopt;
  // Any of these could be elected: a leaver until the controller has agreed, a joiner from the
  // moment it is proposed.
  const BrokerList electable = maximal_isr(leadership);
  Offset lowest = leader_end;
  for (const Follower& follower : leadership.followers) {
    // Or it could chase the high watermark for ever, and never be let in.
    const bool about_to_join =
        contains(alive, follower.id) && is_caught_up(follower, leader_end, now, policy);
    if (contains(electable, follower.id) || about_to_join) {
      lowest = std::min(lowest, follower.log_end);
    }
  }
  return lowest;
}

}  // namespace brokerlab
