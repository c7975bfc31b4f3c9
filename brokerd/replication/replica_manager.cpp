#include "brokerd/replication/replica_manager.h"

#include <fmt/core.h>

#include <span>

#include "brokerd/events/controller.h"
#include "brokerd/events/replica.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {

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
  // So a follower is dropped one to one and a half lag limits after it was last caught up.
  lag_check_.repeat(shared_.policy.lag_max / 2, [this] {
    for (auto& [id, partition] : partitions_) {
      if (partition.is_leader()) partition.drop_late_followers();
    }
  });
}

// A controller that was paused or cut off may not know that it has been replaced.
Error ReplicaManager::check_controller(BrokerId controller, ControllerEpoch epoch,
                                       BrokerEpoch addressee) {
  if (is_stale(addressee, broker_.epoch)) return Error::kStaleBrokerEpoch;
  if (epoch < controller_epoch_) {
    broker_.platform.journal.record(
        {.what = event::ControllerFenced{},
         .broker = controller,
         .text = fmt::format("Broker {} ignores a request from broker {}: it has controller epoch "
                             "{}, and the newest is {}.",
                             broker_.id, controller, epoch, controller_epoch_)});
    return Error::kStaleControllerEpoch;
  }
  controller_epoch_ = epoch;
  return Error::kNone;
}

wire::LeaderAndIsrResponse ReplicaManager::assume_roles(const wire::LeaderAndIsrRequest& request) {
  wire::LeaderAndIsrResponse response{
      check_controller(request.controller, request.controller_epoch, request.broker_epoch)};
  const bool obeys = response.error == Error::kNone;
  for (const auto& topic : request.topics) {
    auto& results = response.topics.emplace_back(topic.id).partitions;
    for (const Partition::State& state : topic.partitions) {
      const TopicPartition id{topic.name, state.index};
      results.push_back({id.index, obeys ? assume_role(id, topic.id, state) : response.error});
    }
  }
  std::erase_if(fetchers_, [](const auto& entry) { return entry.second.empty(); });
  return response;
}

Error ReplicaManager::assume_role(const TopicPartition& id, const Uuid& topic_id,
                                  const Partition::State& state) {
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
  if (state.leader_epoch <= partition.leader_epoch()) return Error::kStaleControllerEpoch;

  if (state.leader == broker_.id) {
    stop_fetching(partition);
    partition.make_leader(state);
  } else if (broker_.metadata.is_alive(state.leader)) {
    follow(partition, state);
  }  // With no live leader to follow, it stays as it was.
  return broker_.platform.disk.failure() ? Error::kKafkaStorageError : Error::kNone;
}

void ReplicaManager::follow(Partition& partition, const Partition::State& state) {
  const bool leader_changed = state.leader != partition.leader();
  stop_fetching(partition);
  partition.make_follower(state);
  if (stopping_) return;
  const BrokerInfo& leader = *broker_.metadata.find(state.leader);
  fetchers_.try_emplace(leader.id, leader, broker_, logs_, purgatory_)
      .first->second.add(partition, leader.endpoint, leader_changed);
}

void ReplicaManager::stop_fetching(const Partition& partition) {
  const auto fetcher = fetchers_.find(partition.leader());
  if (fetcher != fetchers_.end()) fetcher->second.remove(partition.id());
}

wire::StopReplicaResponse ReplicaManager::stop_replicas(const wire::StopReplicaRequest& request) {
  wire::StopReplicaResponse response{
      check_controller(request.controller, request.controller_epoch, request.broker_epoch)};
  if (response.error != Error::kNone) return response;
  for (const auto& topic : request.topics) {
    for (const auto& order : topic.partitions) {
      response.partitions.push_back(
          {topic.name, order.index, stop_replica({topic.name, order.index}, order)});
    }
  }
  std::erase_if(fetchers_, [](const auto& entry) { return entry.second.empty(); });
  return response;
}

Error ReplicaManager::stop_replica(const TopicPartition& id,
                                   const wire::StopReplicaRequest::Partition& order) {
  if (const auto found = partitions_.find(id); found != partitions_.end()) {
    const bool names_an_epoch = order.leader_epoch >= LeaderEpoch{0};
    if (names_an_epoch && order.leader_epoch < found->second.leader_epoch()) {
      return Error::kFencedLeaderEpoch;
    }
    stop_fetching(found->second);
    if (order.delete_log) partitions_.erase(found);
    purgatory_.changed(id);
  }
  if (order.delete_log && has_log(id)) {
    logs_.remove(id);
    broker_.platform.journal.record(
        {.what = event::ReplicaDeleted{},
         .cause = order.cause.value_or(EventId::kNone),
         .partition = id,
         .text = fmt::format("Broker {} deletes its replica of {}.", broker_.id, to_string(id))});
  }
  return Error::kNone;
}

Error ReplicaManager::update_metadata(const wire::UpdateMetadataRequest& request) {
  const Error error =
      check_controller(request.controller, request.controller_epoch, request.broker_epoch);
  if (error != Error::kNone) return error;
  broker_.metadata.update(request);
  proposer_.follow_controller();
  for (const auto& topic : request.topics) {
    for (const auto& state : topic.partitions) purgatory_.changed({topic.name, state.index});
  }
  return Error::kNone;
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
  }
}

}  // namespace brokerlab
