// This broker's part in transactions. It coordinates the transactional ids of each partition of
// __transaction_state that it leads. For each request it finds the id, applies a rule of
// transaction_rules.h, and answers once the result is stored. Kafka: TransactionCoordinator.
#pragma once
#include "brokerd/admin/producer_id_source.h"
#include "brokerd/coordinator/coordinator_topic.h"
#include "brokerd/transactions/transaction_partition.h"

namespace brokerlab {

class TransactionCoordinator {
 public:
  // A further id is refused with POLICY_VIOLATION, until others have expired.
  static constexpr std::size_t kIdsPerBrokerMax = 100'000;

  // With no error, `home` is set, and `entry` is null if there is no such id.
  struct Lookup {
    Error error = Error::kNone;
    TransactionPartition* home = nullptr;
    TransactionPartition::Entry* entry = nullptr;
  };
  // Without an error, it gives the id and epoch with which the producer is to go on.
  using Reply = std::function<void(Error, ProducerEpoch)>;

  TransactionCoordinator(BrokerContext& broker, ReplicaManager& replicas,
                         ProducerIdSource& producer_ids);

  void init_producer(const std::string& id, std::optional<ProducerEpoch> claimed,
                     std::int32_t timeout_ms, const Reply& reply);
  void add_partitions(const std::string& id, ProducerEpoch claimed,
                      const std::set<TopicPartition>& partitions, const Reply& reply);
  [[nodiscard]] Error verify_partition(const std::string& id, ProducerEpoch claimed,
                                       const TopicPartition& partition);
  void end_transaction(const std::string& id, ProducerEpoch claimed, bool commit,
                       TransactionProtocol protocol, const Reply& reply);

  [[nodiscard]] Lookup find(const std::string& id);
  [[nodiscard]] CoordinatorTopic& topic() { return topic_; }
  [[nodiscard]] const MarkerSender& markers() const { return markers_; }
  [[nodiscard]] const std::map<std::int32_t, TransactionPartition>& partitions() const {
    return led_;
  }

  // Call it after the replica manager has given a replica a role, or has stopped it.
  void follow_role(const TopicPartition& id, EventId cause);

 private:
  using Rule = std::function<TransactionStep(const Transaction&, const TransactionFacts&)>;

  [[nodiscard]] Lookup find_known(const std::string& id);
  void take_step(const std::string& id, std::optional<ProducerEpoch> claimed, const Rule& rule,
                 const Reply& reply, std::int64_t fresh_producer_id = kNoProducerId);
  void with_fresh_producer_id(const Reply& reply, std::function<void(std::int64_t)> go_on);

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  ProducerIdSource& producer_ids_;
  CoordinatorTopic topic_;
  MarkerSender markers_;
  std::map<std::int32_t, TransactionPartition> led_;
  Timer timeout_check_;
  Timer expiry_check_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
