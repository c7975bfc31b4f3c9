#include "brokerd/replication/replica_manager.h"

#include <fmt/core.h>

#include <cassert>
#include <span>

#include "brokerd/events/replica.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

void add_transactions_to_view(Log& log, ReplicaView& view) {
  if (log.last_stable_offset() < log.high_watermark())
    view.stable_below_watermark = log.last_stable_offset();
  for (const auto& [start, producer_id] : log.producers().open_transactions()) {
    if (!view.open_transactions) view.open_transactions.emplace();
    if (view.open_transactions->size() == kOpenTransactionsViewedMax) break;
    view.open_transactions->push_back(
        {producer_id, log.producers().find(producer_id)->epoch, start});
  }
}

}  // namespace

ReplicaManager::ReplicaManager(BrokerContext& broker, LogManager& logs)
    : broker_(broker),
      logs_(logs),
      purgatory_(broker.platform.clock),
      proposer_(broker,
                [this](const IsrProposal& proposal, const IsrProposer::Answer& answer) {
                  Partition* leader = find_leader(proposal.partition).partition;
                  if (leader != nullptr) leader->on_isr_answer(proposal, answer);
                }),
      shared_{broker,
              proposer_,
              purgatory_,
              {.lag_max = broker.settings.milliseconds("replica.lag.time.max.ms"),
               .drop_idle_followers = broker.settings.flag("lab.history.drop.idle.followers"),
               .commit_below_min_isr = broker.settings.flag("lab.history.commit.below.min.isr")}},
      lag_check_(broker.platform.clock) {
  // The check runs twice in each lag limit. So a follower is dropped between one and one and a half
  // lag limits after it was last caught up.
  lag_check_.repeat(shared_.policy.lag_max / 2, [this] {
    for (auto& [id, partition] : partitions_) {
      if (partition.is_leader()) partition.drop_late_followers();
    }
  });
}

std::vector<Error> ReplicaManager::assume_roles(const std::vector<RoleChange>& changes) {
  std::vector<Error> results;
  results.reserve(changes.size());
  for (const RoleChange& change : changes) results.push_back(assume_role(change));
  drop_idle_fetchers();
  for (const RoleChange& change : changes) on_role_change(change.partition, change.cause);
  return results;
}

Error ReplicaManager::assume_role(const RoleChange& change) {
  const auto& [id, topic_id, state, cause] = change;
  if (check_topic_name(id.topic) || id.index < 0) return Error::kInvalidTopicException;
  if (!contains(state.replicas, broker_.id)) return Error::kUnknownTopicOrPartition;
  Log& log = has_log(id) ? *logs_.find(id) : logs_.create(id);
  if (!log.topic_id()) log.set_topic_id(topic_id);
  if (log.topic_id() != topic_id) {
    broker_.platform.journal.warn(fmt::format(
        "The folder {} is of an earlier topic with that name, so this replica stays out. Stop the "
        "broker and delete the folder.",
        to_string(id)));
    return Error::kInconsistentTopicId;
  }
  Partition& partition = partitions_.try_emplace(id, log, shared_).first->second;
  if (broker_.is_kraft()) {
    replay_role(partition, change);
  } else if (state.leader_epoch <= partition.leader_epoch()) {
    return Error::kStaleControllerEpoch;
  } else if (state.leader == broker_.id) {
    stop_fetching(partition);
    partition.make_leader(state, cause);
  } else if (broker_.metadata.is_alive(state.leader)) {
    follow(partition, change);
  }  // If there is no live leader to follow, the replica keeps its role.
  return broker_.platform.disk.failure() ? Error::kKafkaStorageError : Error::kNone;
}

// With KRaft a broker sees every change of the partition. Kafka: ReplicaManager.applyDelta.
void ReplicaManager::replay_role(Partition& partition, const RoleChange& change) {
  const PartitionState& state = change.state;
  // An answer to AlterPartition has brought a newer state already.
  if (state.partition_epoch < partition.state().partition_epoch) return;
  if (state.leader_epoch == partition.leader_epoch()) {
    partition.keep_role(state);
    if (stopping_ && !contains(state.isr, broker_.id)) stop_fetching(partition);
  } else if (state.leader == broker_.id) {
    stop_fetching(partition);
    partition.make_leader(state, change.cause);
  } else {
    follow(partition, change);
  }
}

void ReplicaManager::follow(Partition& partition, const RoleChange& change) {
  const PartitionState& state = change.state;
  assert(state.leader != broker_.id);
  const bool leader_changed = state.leader != partition.leader();
  stop_fetching(partition);
  partition.make_follower(state, change.cause);
  const BrokerInfo* const leader = broker_.metadata.find(state.leader);
  const bool is_needed = broker_.is_kraft() && contains(state.isr, broker_.id);
  if (leader == nullptr || (stopping_ && !is_needed)) return;
  fetchers_.try_emplace(leader->id, *leader, broker_, logs_, purgatory_)
      .first->second.add(partition, *leader, leader_changed);
}

void ReplicaManager::stop_fetching(const Partition& partition) {
  const auto fetcher = fetchers_.find(partition.leader());
  if (fetcher != fetchers_.end()) fetcher->second.remove(partition.id());
}

// It runs only after a whole list of changes. So a fetcher keeps its connection if it loses its
// last partition and gets another in the same list.
void ReplicaManager::drop_idle_fetchers() {
  std::erase_if(fetchers_, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<Error> ReplicaManager::stop_replicas(const std::vector<ReplicaStop>& stops) {
  std::vector<Error> results;
  results.reserve(stops.size());
  for (const ReplicaStop& stop : stops) results.push_back(stop_replica(stop));
  drop_idle_fetchers();
  for (const ReplicaStop& stop : stops) on_role_change(stop.partition, stop.cause);
  return results;
}

Error ReplicaManager::stop_replica(const ReplicaStop& stop) {
  const TopicPartition& id = stop.partition;
  if (const auto found = partitions_.find(id); found != partitions_.end()) {
    const bool names_an_epoch = stop.leader_epoch >= LeaderEpoch{0};
    if (names_an_epoch && stop.leader_epoch < found->second.leader_epoch()) {
      return Error::kFencedLeaderEpoch;
    }
    stop_fetching(found->second);
    if (stop.delete_log) partitions_.erase(found);
    purgatory_.changed(id);
  }
  if (stop.delete_log && has_log(id)) {
    assert(!partitions_.contains(id));
    logs_.remove(id);
    broker_.platform.journal.record(
        {.what = event::ReplicaDeleted{},
         .cause = stop.cause,
         .partition = id,
         .text = fmt::format("Broker {} deletes its replica of {}.", broker_.id, to_string(id))});
  }
  return Error::kNone;
}

void ReplicaManager::on_metadata_changed(const std::vector<TopicPartition>& changed) {
  proposer_.follow_controller();
  for (const TopicPartition& id : changed) purgatory_.changed(id);
}

ReplicaManager::Lookup ReplicaManager::find_replica(const TopicPartition& id, LeaderEpoch claimed) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) {
    const bool exists = broker_.metadata.find(id) != nullptr;
    return {.error = exists ? Error::kNotLeaderOrFollower : Error::kUnknownTopicOrPartition};
  }
  if (broker_.platform.disk.failure()) return {.error = Error::kKafkaStorageError};
  const Error error = found->second.check_epoch(claimed);
  return {error == Error::kNone ? &found->second : nullptr, error};
}

ReplicaManager::Lookup ReplicaManager::find_leader(const TopicPartition& id, LeaderEpoch claimed) {
  const Lookup found = find_replica(id, claimed);
  if (found.partition == nullptr || found.partition->is_leader()) return found;
  return {.error = Error::kNotLeaderOrFollower};
}

void ReplicaManager::await_replication(const TopicPartition& id, Offset end, Duration timeout,
                                       std::function<void(Error)> done) {
  const auto outcome = [this, id, end]() -> std::optional<Error> {
    const Lookup found = find_leader(id);
    return found.partition != nullptr ? found.partition->acks_all_outcome(end) : found.error;
  };
  purgatory_.park(
      {[outcome] { return outcome().has_value(); },
       [outcome, done = std::move(done)] { done(outcome().value_or(Error::kRequestTimedOut)); }},
      {id}, timeout);
}

void ReplicaManager::add_to_view(BrokerView& view, Metrics& metrics) const {
  metrics.purgatory_size = static_cast<std::int64_t>(purgatory_.size());
  for (const auto& [id, partition] : partitions_) partition.add_to(metrics);
  for (const auto& [id, fetcher] : fetchers_)
    metrics.max_lag = std::max(metrics.max_lag, fetcher.lag_max());
  for (const auto& [id, log] : logs_.logs()) {
    const auto partition = partitions_.find(id);
    view.replicas.push_back(partition != partitions_.end()
                                ? partition->second.view()
                                : ReplicaView{.partition = id,
                                              .log_start = log->start(),
                                              .high_watermark = log->high_watermark(),
                                              .log_end = log->end()});
    const std::span epochs = log->epochs().entries();
    for (const auto [epoch, start] : epochs.last(std::min(epochs.size(), kEpochsViewedMax))) {
      view.replicas.back().epochs.push_back({epoch, start});
    }
    add_transactions_to_view(*log, view.replicas.back());
  }
}

}  // namespace brokerlab
