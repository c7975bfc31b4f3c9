// Before a leader appends the first batch of a transaction, it asks the coordinator whether the
// partition is in that transaction. Otherwise a write that arrives after the transaction's end
// would open one that no coordinator knows. No marker would ever end it, and it would hang.
//
// In the newer protocol the same request adds the partition. Kafka: AddPartitionsToTxnManager.
#pragma once
#include "brokerd/coordinator/coordinator_topic.h"
#include "brokerd/net/closing_order.h"
#include "brokerd/replication/replica_manager.h"
#include "brokerd/transactions/transaction.h"
#include "brokerd/wire/transactions.h"

namespace brokerlab {

class TransactionVerifier {
 public:
  struct Outcome {
    Error error = Error::kNone;
    bool needs_guard = false;  // It is false if verification is turned off.
    VerificationGuard guard;
  };
  using Outcomes = std::map<TopicPartition, Outcome>;
  using Done = std::function<void(const Outcomes&)>;

  TransactionVerifier(BrokerContext& broker, ReplicaManager& replicas,
                      const CoordinatorTopic& topic)
      : broker_(broker), replicas_(replicas), topic_(topic), retry_(broker.platform.clock) {}

  // `batches` are all of one producer and epoch. `done` gets an outcome for each, perhaps at once.
  void verify(const std::string& transactional_id,
              const std::map<TopicPartition, BatchHeader>& batches, TransactionProtocol protocol,
              Done done);
  // For the moment of the append: whether the outcome still holds.
  [[nodiscard]] bool still_holds(const Outcome& outcome, Log& log, const BatchHeader& batch) const;

 private:
  struct Question {
    wire::AddPartitionsToTxnRequest::Transaction asked;
    Outcomes outcomes;
    Done done;
    Instant retry_until;
  };
  // Each coordinator has one request on its way at a time. A client's connection waits for its
  // answer, so there is at most one question for each connection.
  struct Channel {
    explicit Channel(BrokerContext& broker) : client(broker.make_client("request.timeout.ms")) {}
    PeerClient client;
    std::vector<Question> waiting;
  };

  [[nodiscard]] bool is_open(Log& log, const BatchHeader& batch) const;
  void ask(Question question);
  void send_waiting(BrokerId coordinator);
  void take_answer(Question question,
                   const std::vector<wire::Topic<wire::PartitionOutcome>>& topics);
  static void fail(Question question, Error error);

  BrokerContext& broker_;
  ReplicaManager& replicas_;
  const CoordinatorTopic& topic_;
  ClosingMap<BrokerId, Channel> channels_;
  std::vector<Question> to_retry_;
  Timer retry_;
};

}  // namespace brokerlab
