// How a transactional id changes its state. Each rule only decides. The coordinator stores the
// result, and uses it once the whole ISR has it. Kafka: TransactionCoordinator.
#pragma once
#include <optional>

#include "brokerd/transactions/transaction.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

// With no error and no `next`, the request is a retry that has had its effect already.
struct TransactionStep {
  Error error = Error::kNone;
  std::optional<Transaction> next;
  bool fences = false;  // `next` aborts the transaction of an earlier producer.
};

struct TransactionFacts {
  std::int64_t now_ms = 0;
  bool is_storing = false;  // An earlier step is not yet stored.
  // The protocol that the cluster prefers. It is the newer one in KRaft mode.
  TransactionProtocol cluster_protocol = TransactionProtocol::kOlder;
  std::int64_t fresh_producer_id = kNoProducerId;  // It is set if needs_fresh_producer_id().
};

[[nodiscard]] bool needs_fresh_producer_id(const Transaction& transaction);

// `claimed` is set if the producer has had the id before, and only wants a new epoch. If the step
// fences, the producer must ask again after that abort.
[[nodiscard]] TransactionStep init_producer(const Transaction& transaction,
                                            std::optional<ProducerEpoch> claimed,
                                            std::int32_t timeout_ms, const TransactionFacts& facts);
[[nodiscard]] TransactionStep add_partitions(const Transaction& transaction, ProducerEpoch claimed,
                                             const std::set<TopicPartition>& partitions,
                                             const TransactionFacts& facts);
// Whether the producer may write to that partition now.
[[nodiscard]] Error verify_partition(const Transaction& transaction, ProducerEpoch claimed,
                                     const TopicPartition& partition);
[[nodiscard]] TransactionStep end_transaction(const Transaction& transaction, ProducerEpoch claimed,
                                              bool commit, TransactionProtocol protocol,
                                              const TransactionFacts& facts);
// Aborts an ongoing transaction in a higher epoch, so that its producer can do nothing more.
[[nodiscard]] Transaction fence_producer(Transaction ongoing, const TransactionFacts& facts);
[[nodiscard]] Transaction complete_transaction(Transaction prepared, std::int64_t now_ms);
// The id and epoch with which the producer is to go on.
[[nodiscard]] ProducerEpoch next_producer(const Transaction& transaction);

}  // namespace brokerlab
