// One partition of __consumer_offsets or __transaction_state, as the coordinator that leads it uses
// it. The coordinator keeps its state in memory. It stores each change here first, and a new
// coordinator rebuilds the state by reading the whole log.
#pragma once
#include "brokerd/coordinator/coordinator_record.h"
#include "brokerd/replication/replica_manager.h"

namespace brokerlab {

class CoordinatorLog {
 public:
  // It returns how many of the batch's records it could not understand.
  using Replay = std::function<std::int64_t(const BatchHeader&, std::string_view batch)>;
  using Done = std::function<void(Error)>;

  CoordinatorLog(BrokerContext& broker, ReplicaManager& replicas, TopicPartition id);

  // It reads in small steps, between which the broker serves.
  void load(Replay replay, std::function<void()> loaded);
  [[nodiscard]] bool is_loading() const { return next_step_.running(); }

  // One batch, with acks=all. `done` gets what a producer would, perhaps before this returns and
  // perhaps when this object is gone. Returns whether the batch is in the leader's log.
  bool store(const std::vector<CoordinatorRecord>& records, Duration timeout, Done done,
             const BatchHeader& header = {});
  // Writes tombstones, and waits for no replica.
  void erase(const std::vector<std::string>& keys);

  [[nodiscard]] const TopicPartition& id() const { return id_; }

 private:
  void load_more();
  [[nodiscard]] Bytes batch_of(const std::vector<CoordinatorRecord>& records,
                               const BatchHeader& header);

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  TopicPartition id_;

  Replay replay_;  // These are used only while loading.
  std::function<void()> loaded_;
  Offset loaded_to_{0};
  std::int64_t records_skipped_ = 0;
  Timer next_step_;
};

}  // namespace brokerlab
