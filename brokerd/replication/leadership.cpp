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
    // A member of the ISR counts as caught up now, so it has a whole lag limit to find its leader.
    Follower follower{.id = id, .caught_up_at = contains(isr, id) ? now : kLongAgo};
    if (const Follower* before = known.find(id)) {
      follower.log_end = before->log_end;
      follower.log_start = before->log_start;
      follower.broker_epoch = before->broker_epoch;
      follower.fetched_at = follower.caught_up_at;
      follower.leader_end_at_fetch = log_end;
    }
    leadership.followers.push_back(follower);
  }
  return leadership;
}

void change_replicas(Leadership& leadership, BrokerId self, const BrokerList& replicas) {
  std::erase_if(leadership.followers,
                [&](const Follower& each) { return !contains(replicas, each.id); });
  for (const BrokerId id : without(replicas, self)) {
    if (leadership.find(id) == nullptr) leadership.followers.push_back({.id = id});
  }
}

// Kafka: Replica.updateFetchStateOrThrow.
void note_fetch(Follower& follower, Offset fetch_offset, Offset leader_end, Instant now) {
  if (fetch_offset >= leader_end) {
    follower.caught_up_at = now;
  } else if (fetch_offset >= follower.leader_end_at_fetch) {
    // Under steady writes a follower is never exactly at the end. It is enough that it has reached
    // the offset where the leader's log ended at its previous fetch.
    follower.caught_up_at = std::max(follower.caught_up_at, follower.fetched_at);
  }
  follower.log_end = fetch_offset;
  follower.fetched_at = now;
  follower.leader_end_at_fetch = leader_end;
}

// Kafka: ReplicaState.isCaughtUp.
bool is_caught_up(const Follower& follower, Offset leader_end, Instant now,
                  const IsrPolicy& policy) {
  // A follower that lacks no record is caught up, however long it has been silent.
  if (follower.log_end == leader_end && !policy.drop_idle_followers) return true;
  return now - follower.caught_up_at <= policy.lag_max;
}

// The minimum ISR sets no limit here: a leader may shrink the ISR to itself alone.
// Kafka: Partition.getOutOfSyncReplicas.
BrokerList followers_to_remove(const Leadership& leadership, Offset leader_end, Instant now,
                               const IsrPolicy& policy) {
  if (leadership.proposed_isr) return {};  // The leader does not know which ISR is recorded.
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
  // The controller could elect any of these. A follower that is leaving counts until the controller
  // has agreed. A follower that is joining counts from the moment that it is proposed.
  const BrokerList electable = maximal_isr(leadership);
  Offset lowest = leader_end;
  for (const Follower& follower : leadership.followers) {
    // The high watermark also waits for a caught-up follower outside the ISR. Otherwise, under
    // steady writes, that follower might never reach the high watermark, and so never join.
    const bool about_to_join =
        contains(alive, follower.id) && is_caught_up(follower, leader_end, now, policy);
    if (contains(electable, follower.id) || about_to_join) {
      lowest = std::min(lowest, follower.log_end);
    }
  }
  return lowest;
}

}  // namespace brokerlab
