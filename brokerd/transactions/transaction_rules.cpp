#include "brokerd/transactions/transaction_rules.h"

#include <algorithm>
#include <cassert>

namespace brokerlab {
namespace {

// No producer is given a higher epoch, so that there is always one left with which to fence it.
constexpr std::int16_t kLastProducerEpoch = INT16_MAX - 1;

Error check_owner(const Transaction& transaction, ProducerEpoch claimed) {
  if (claimed.id != transaction.producer.id) return Error::kInvalidProducerIdMapping;
  const bool was_given = claimed.epoch >= 0 && claimed.epoch <= kLastProducerEpoch;
  return was_given && claimed == transaction.producer ? Error::kNone : Error::kProducerFenced;
}

// An id does one thing at a time. So the next transaction waits for the markers of the last.
bool is_busy(const Transaction& transaction, const TransactionFacts& facts) {
  return facts.is_storing || transaction.is_prepared();
}

Transaction prepare_end(Transaction transaction, bool commit, TransactionProtocol protocol,
                        std::int64_t now_ms) {
  if (transaction.state != TransactionState::kOngoing) transaction.start_time_ms = now_ms;
  transaction.state = commit ? TransactionState::kPrepareCommit : TransactionState::kPrepareAbort;
  transaction.protocol = protocol;
  transaction.update_time_ms = now_ms;
  if (protocol == TransactionProtocol::kNewer)
    transaction.previous_epoch = transaction.producer.epoch++;
  return transaction;
}

TransactionState completed_as(bool commit) {
  return commit ? TransactionState::kCompleteCommit : TransactionState::kCompleteAbort;
}

TransactionStep end_in_same_epoch(const Transaction& transaction, ProducerEpoch claimed,
                                  bool commit, const TransactionFacts& facts) {
  if (const Error error = check_owner(transaction, claimed); error != Error::kNone) return {error};
  if (is_busy(transaction, facts)) return {Error::kConcurrentTransactions};
  if (transaction.state == TransactionState::kOngoing)
    return {.next = prepare_end(transaction, commit, TransactionProtocol::kOlder, facts.now_ms)};
  return {transaction.state == completed_as(commit) ? Error::kNone : Error::kInvalidTxnState};
}

// A retry has the epoch from before the end, and the end of the next transaction has the new one.
bool is_retry_of_end(const Transaction& transaction, ProducerEpoch claimed) {
  if (transaction.state == TransactionState::kEmpty ||
      transaction.state == TransactionState::kOngoing)
    return false;
  if (claimed.id == transaction.producer.id) return claimed.epoch + 1 == transaction.producer.epoch;
  return claimed == ProducerEpoch{transaction.previous_producer_id, kLastProducerEpoch} &&
         transaction.producer.epoch == 0;
}

TransactionStep end_in_next_epoch(const Transaction& transaction, ProducerEpoch claimed,
                                  bool commit, const TransactionFacts& facts) {
  const bool is_retry = is_retry_of_end(transaction, claimed);
  const bool has_next_epoch = transaction.is_prepared() && claimed == next_producer(transaction);
  const Error error = is_retry || has_next_epoch ? Error::kNone : check_owner(transaction, claimed);
  if (error != Error::kNone) return {error};
  if (is_busy(transaction, facts)) return {Error::kConcurrentTransactions};
  if (is_retry)
    return {transaction.state == completed_as(commit) ? Error::kNone : Error::kInvalidTxnState};
  // A producer cannot know whether a write that failed has begun a transaction. So it may always
  // abort, and the new epoch then shuts that write out.
  if (commit && transaction.state != TransactionState::kOngoing) return {Error::kInvalidTxnState};
  Transaction next = prepare_end(transaction, commit, TransactionProtocol::kNewer, facts.now_ms);
  if (needs_fresh_producer_id(transaction)) next.next_producer_id = facts.fresh_producer_id;
  return {.next = std::move(next)};
}

}  // namespace

bool needs_fresh_producer_id(const Transaction& transaction) {
  return transaction.producer.id == kNoProducerId ||
         transaction.producer.epoch >= kLastProducerEpoch;
}

TransactionStep init_producer(const Transaction& transaction, std::optional<ProducerEpoch> claimed,
                              std::int32_t timeout_ms, const TransactionFacts& facts) {
  if (is_busy(transaction, facts)) return {Error::kConcurrentTransactions};
  const ProducerEpoch owner = transaction.producer;
  if (owner.epoch < 0) claimed.reset();  // Nobody has the id, so nobody can be fenced.
  const bool is_of_previous_id = claimed && claimed->id == transaction.previous_producer_id &&
                                 claimed->epoch >= kLastProducerEpoch;
  if (claimed && claimed->id != owner.id && !is_of_previous_id) return {Error::kProducerFenced};
  // As in Kafka, the claimed epoch is checked only afterwards. So a fenced producer that asks for a
  // new epoch aborts the transaction of its successor.
  if (transaction.state == TransactionState::kOngoing)
    return {.next = fence_producer(transaction, facts), .fences = true};

  Transaction next{.producer = owner,
                   .timeout_ms = timeout_ms,
                   .update_time_ms = facts.now_ms,
                   .previous_producer_id = transaction.previous_producer_id,
                   .previous_epoch = claimed ? claimed->epoch : std::int16_t{-1}};
  if (claimed && claimed->epoch != owner.epoch) {
    if (claimed->epoch != transaction.previous_epoch) return {Error::kProducerFenced};
    if (owner.epoch <= kLastProducerEpoch) return {.next = std::move(next)};
  }
  if (needs_fresh_producer_id(transaction)) {
    next.previous_producer_id = owner.id;
    next.producer = {facts.fresh_producer_id, 0};
  } else {
    ++next.producer.epoch;
  }
  return {.next = std::move(next)};
}

TransactionStep add_partitions(const Transaction& transaction, ProducerEpoch claimed,
                               const std::set<TopicPartition>& partitions,
                               const TransactionFacts& facts) {
  const Error error = check_owner(transaction, claimed);
  // With the newer protocol, the step that is under way may be what gives the producer its id.
  const bool may_change = facts.cluster_protocol == TransactionProtocol::kNewer;
  if (is_busy(transaction, facts) && (error == Error::kNone || may_change))
    return {Error::kConcurrentTransactions};
  if (error != Error::kNone) return {error};
  const bool is_ongoing = transaction.state == TransactionState::kOngoing;
  if (is_ongoing && std::ranges::includes(transaction.partitions, partitions)) return {};
  Transaction next = transaction;
  next.state = TransactionState::kOngoing;
  next.partitions.insert(partitions.begin(), partitions.end());
  next.update_time_ms = facts.now_ms;
  if (!is_ongoing) next.start_time_ms = facts.now_ms;
  return {.next = std::move(next)};
}

Error verify_partition(const Transaction& transaction, ProducerEpoch claimed,
                       const TopicPartition& partition) {
  if (const Error error = check_owner(transaction, claimed); error != Error::kNone) return error;
  if (transaction.is_prepared()) return Error::kConcurrentTransactions;
  return transaction.partitions.contains(partition) ? Error::kNone : Error::kTransactionAbortable;
}

TransactionStep end_transaction(const Transaction& transaction, ProducerEpoch claimed, bool commit,
                                TransactionProtocol protocol, const TransactionFacts& facts) {
  return protocol == TransactionProtocol::kNewer
             ? end_in_next_epoch(transaction, claimed, commit, facts)
             : end_in_same_epoch(transaction, claimed, commit, facts);
}

Transaction fence_producer(Transaction ongoing, const TransactionFacts& facts) {
  assert(ongoing.state == TransactionState::kOngoing &&
         ongoing.producer.epoch <= kLastProducerEpoch);
  if (facts.cluster_protocol == TransactionProtocol::kOlder) {
    ++ongoing.producer.epoch;
    ongoing.previous_epoch = -1;
  }
  return prepare_end(std::move(ongoing), false, facts.cluster_protocol, facts.now_ms);
}

Transaction complete_transaction(Transaction prepared, std::int64_t now_ms) {
  assert(prepared.is_prepared());
  prepared.state = completed_as(prepared.state == TransactionState::kPrepareCommit);
  prepared.partitions.clear();
  prepared.update_time_ms = now_ms;
  if (prepared.next_producer_id != kNoProducerId) {
    prepared.previous_producer_id = prepared.producer.id;
    prepared.producer = next_producer(prepared);
    prepared.next_producer_id = kNoProducerId;
  }
  return prepared;
}

ProducerEpoch next_producer(const Transaction& transaction) {
  if (transaction.next_producer_id == kNoProducerId) return transaction.producer;
  return {transaction.next_producer_id, 0};
}

}  // namespace brokerlab
