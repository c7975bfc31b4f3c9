// All the replicas on this broker. It carries out the controller's orders, and has the leaders
// among them look for late followers. Kafka: ReplicaManager.
#pragma once
#include <map>
#include <memory>

#include "brokerd/log/log_manager.h"
#include "brokerd/replication/fetch_sessions.h"
#include "brokerd/replication/partition.h"
#include "brokerd/replication/replica_fetcher.h"
#include "brokerd/wire/stop_replica.h"

namespace brokerlab {

class ReplicaManager {
 public:
  // A partition, or the error for a request that wanted it.
  struct Lookup {
    Partition* partition = nullptr;
    Error error = Error::kNone;
  };

  ReplicaManager(BrokerContext& broker, LogManager& logs);

  [[nodiscard]] wire::LeaderAndIsrResponse assume_roles(const wire::LeaderAndIsrRequest& request);
  [[nodiscard]] wire::StopReplicaResponse stop_replicas(const wire::StopReplicaRequest& request);
  [[nodiscard]] Error update_metadata(const wire::UpdateMetadataRequest& request);
  // A broker that is stopping hands over its leaderships, but does not begin to follow.
  void start_no_more_fetchers() { stopping_ = true; }

  [[nodiscard]] Lookup find_replica(const TopicPartition& id, LeaderEpoch claimed = kNoLeaderEpoch);
  [[nodiscard]] Lookup find_leader(const TopicPartition& id, LeaderEpoch claimed = kNoLeaderEpoch);
  [[nodiscard]] Purgatory& purgatory() { return purgatory_; }
  [[nodiscard]] FetchSessions& sessions() { return sessions_; }
  [[nodiscard]] LogManager& logs() { return logs_; }
  [[nodiscard]] bool has_log(const TopicPartition& id) { return logs_.find(id) != nullptr; }

  [[nodiscard]] const std::map<TopicPartition, Partition>& partitions() const {
    return partitions_;
  }
  [[nodiscard]] ControllerEpoch controller_epoch() const { return controller_epoch_; }
  void add_to_view(BrokerView& view, Metrics& metrics) const;

 private:
  [[nodiscard]] Error check_controller(BrokerId controller, ControllerEpoch epoch,
                                       BrokerEpoch addressee);
  [[nodiscard]] Error assume_role(const TopicPartition& id, const Uuid& topic_id,
                                  const Partition::State& state);
  void follow(Partition& partition, const Partition::State& state);
  void stop_fetching(const Partition& partition);
  [[nodiscard]] Error stop_replica(const TopicPartition& id,
                                   const wire::StopReplicaRequest::Partition& order);

  BrokerContext& broker_;
  LogManager& logs_;
  Purgatory purgatory_;
  FetchSessions sessions_{purgatory_};
  IsrProposer proposer_;
  Partition::Shared shared_;
  std::map<TopicPartition, Partition> partitions_;  // Those that the controller has spoken of.
  std::map<BrokerId, ReplicaFetcher> fetchers_;     // By leader.
  ControllerEpoch controller_epoch_{0};             // The highest seen.
  bool stopping_ = false;
  Timer lag_check_;
};

}  // namespace brokerlab
