// A model producer and consumer, each for one partition. They speak the wire protocol and, like
// Kafka's clients, find the leader by asking any broker, and ask again after every error.
#pragma once
#include <map>
#include <string>

#include "lab/sim/cluster.h"

namespace brokerlab::sim {

using Values = std::map<Offset, std::string>;

// The records of the intact batches at the start of `batches`.
[[nodiscard]] Values values_in(std::string_view batches);

class ModelClient {
 public:
  virtual ~ModelClient() = default;

 protected:
  ModelClient(Cluster& cluster, TopicPartition partition);

  // Sends one request to the leader. Its answer leads to go_on() or start_over().
  virtual void send(PeerClient& client, const BrokerInfo& leader) = 0;
  void go_on(Duration delay);
  void start_over();

  [[nodiscard]] const TopicPartition& partition() const { return partition_; }
  [[nodiscard]] Host& host() const { return cluster_.clients(); }

 private:
  void find_leader();

  Cluster& cluster_;
  TopicPartition partition_;
  BrokerId leader_ = kNoBroker;
  PeerClient client_;
  Timer timer_;
};

// Writes "NAME 0", "NAME 1" and so on, in small batches, and sends each until it is acknowledged.
// With acks=all it is idempotent, and each record has a key of its own. Otherwise all share a key.
class ModelProducer : public ModelClient {
 public:
  ModelProducer(Cluster& cluster, TopicPartition partition, std::string name, std::int16_t acks)
      : ModelClient(cluster, std::move(partition)), name_(std::move(name)), acks_(acks) {}

  void finish() { finishing_ = true; }  // After the batch that it is sending.
  [[nodiscard]] bool has_finished() const { return finishing_ && batch_.empty(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  // In the order of the answers. Two at one offset would be a broken promise.
  [[nodiscard]] const std::vector<std::pair<Offset, std::string>>& acknowledged() const {
    return acknowledged_;
  }

 private:
  void send(PeerClient& client, const BrokerInfo& leader) override;
  void fill_batch();

  std::string name_;
  std::int16_t acks_;
  std::int64_t producer_id_ = -1;
  Bytes batch_;
  bool finishing_ = false;
  std::vector<std::pair<Offset, std::string>> acknowledged_;
};

// Reads from the beginning, and never goes back. It skips only what retention has taken.
class ModelConsumer : public ModelClient {
 public:
  ModelConsumer(Cluster& cluster, TopicPartition partition)
      : ModelClient(cluster, std::move(partition)) {}

  [[nodiscard]] const Values& read() const { return read_; }

 private:
  void send(PeerClient& client, const BrokerInfo& leader) override;

  Values read_;
  Offset position_{0};
  bool is_out_of_range_ = false;
};

}  // namespace brokerlab::sim
