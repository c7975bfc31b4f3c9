// All the replicas on this broker. It gives them the roles that the controller has decided, and has
// the leaders among them look for late followers. Kafka: ReplicaManager.
#pragma once
#include <map>
#include <vector>

#include "brokerd/log/log_manager.h"
#include "brokerd/net/closing_order.h"
#include "brokerd/replication/fetch_sessions.h"
#include "brokerd/replication/partition.h"
#include "brokerd/replication/replica_fetcher.h"

namespace brokerlab {

struct RoleChange {
  TopicPartition partition;
  Uuid topic_id;
  PartitionState state;
  EventId cause = EventId::kNone;
};

struct ReplicaStop {
  TopicPartition partition;
  LeaderEpoch leader_epoch = kNoLeaderEpoch;  // If it is negative, the stop is never too old.
  bool delete_log = false;
  EventId cause = EventId::kNone;
};

class ReplicaManager {
 public:
  // A partition, or the error for a request that wanted it.
  struct Lookup {
    Partition* partition = nullptr;
    Error error = Error::kNone;
  };

  ReplicaManager(BrokerContext& broker, LogManager& logs);

  // These two return one result for each element, in the same order.
  [[nodiscard]] std::vector<Error> assume_roles(const std::vector<RoleChange>& changes);
  [[nodiscard]] std::vector<Error> stop_replicas(const std::vector<ReplicaStop>& stops);
  // Call it after each update of the metadata cache, with the partitions that the update named.
  void on_metadata_changed(const std::vector<TopicPartition>& changed);
  // A broker that is stopping hands over its leaderships, but does not begin to follow.
  void start_no_more_fetchers() { stopping_ = true; }

  [[nodiscard]] Lookup find_replica(const TopicPartition& id, LeaderEpoch claimed = kNoLeaderEpoch);
  [[nodiscard]] Lookup find_leader(const TopicPartition& id, LeaderEpoch claimed = kNoLeaderEpoch);
  // Calls `done` with the outcome of an acks=all write that ends at `end`, perhaps at once.
  void await_replication(const TopicPartition& id, Offset end, Duration timeout,
                         std::function<void(Error)> done);
  [[nodiscard]] Purgatory& purgatory() { return purgatory_; }
  [[nodiscard]] FetchSessions& sessions() { return sessions_; }
  [[nodiscard]] LogManager& logs() { return logs_; }
  [[nodiscard]] bool has_log(const TopicPartition& id) { return logs_.find(id) != nullptr; }

  [[nodiscard]] const std::map<TopicPartition, Partition>& partitions() const {
    return partitions_;
  }
  [[nodiscard]] ControllerEpoch controller_epoch() const { return broker_.controller_epoch; }
  void add_to_view(BrokerView& view, Metrics& metrics) const;

  // It is called for each replica that assume_roles() or stop_replicas() was asked about.
  std::function<void(const TopicPartition&, EventId cause)> on_role_change = [](auto&&...) {};

 private:
  [[nodiscard]] Error assume_role(const RoleChange& change);
  void replay_role(Partition& partition, const RoleChange& change);
  void follow(Partition& partition, const RoleChange& change);
  void stop_fetching(const Partition& partition);
  [[nodiscard]] Error stop_replica(const ReplicaStop& stop);
  void drop_idle_fetchers();

  BrokerContext& broker_;
  LogManager& logs_;
  Purgatory purgatory_;
  FetchSessions sessions_{purgatory_};
  IsrProposer proposer_;
  Partition::Shared shared_;
  // The replicas that have been offered a role since the broker started. Each has a log in `logs_`.
  std::map<TopicPartition, Partition> partitions_;
  // One for each broker that leads a replica of ours. This broker itself is never among them.
  ClosingMap<BrokerId, ReplicaFetcher> fetchers_;
  bool stopping_ = false;
  Timer lag_check_;
};

}  // namespace brokerlab
