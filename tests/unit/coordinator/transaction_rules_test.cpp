// How a transactional id changes its state, in both protocols, and how that state is stored.
#include "brokerd/transactions/transaction_rules.h"

#include "brokerd/transactions/transaction_records.h"
#include "tests/unit/coordinator/support.h"

namespace brokerlab::transaction_test {
namespace {

using enum Error;
using enum TransactionProtocol;
using enum TransactionState;

constexpr std::int16_t kLastEpoch = INT16_MAX - 1;
constexpr TransactionFacts kFreshId{.fresh_producer_id = 8};

// Producer 7 has it.
Transaction in_state(TransactionState state, std::int16_t epoch = 3) {
  Transaction transaction{.producer = {7, epoch}, .timeout_ms = 1000, .state = state};
  if (state == kOngoing || transaction.is_prepared()) transaction.partitions = {{"t", 0}};
  return transaction;
}

// "PrepareCommit 7/4", "retry", or the name of the error.
std::string outcome_of(const TransactionStep& step) {
  if (step.error != kNone) return to_string(step.error);
  if (!step.next) return "retry";
  return to_string(step.next->state) + ' ' + std::to_string(step.next->producer.id) + '/' +
         std::to_string(step.next->producer.epoch);
}

}  // namespace

TEST_CASE("EndTxn keeps the epoch in the older protocol, and raises it in the newer",
          "[transactions]") {
  struct Row {
    TransactionState state;
    std::int16_t claimed_epoch;
    bool commit;
    const char* older;
    const char* newer;
  };
  const Row rows[] = {
      {kOngoing, 3, true, "PrepareCommit 7/3", "PrepareCommit 7/4"},
      {kOngoing, 3, false, "PrepareAbort 7/3", "PrepareAbort 7/4"},
      {kOngoing, 2, true, "PRODUCER_FENCED", "PRODUCER_FENCED"},
      {kEmpty, 3, true, "INVALID_TXN_STATE", "INVALID_TXN_STATE"},
      {kEmpty, 3, false, "INVALID_TXN_STATE", "PrepareAbort 7/4"},
      {kPrepareCommit, 2, true, "PRODUCER_FENCED", "CONCURRENT_TRANSACTIONS"},
      {kCompleteCommit, 3, true, "retry", "INVALID_TXN_STATE"},
      {kCompleteCommit, 2, true, "PRODUCER_FENCED", "retry"},
      {kCompleteCommit, 2, false, "PRODUCER_FENCED", "INVALID_TXN_STATE"},
      {kCompleteAbort, 3, false, "retry", "PrepareAbort 7/4"},
      {kCompleteAbort, 2, true, "PRODUCER_FENCED", "INVALID_TXN_STATE"},
      {kCompleteAbort, 1, false, "PRODUCER_FENCED", "PRODUCER_FENCED"},
  };
  for (const Row& row : rows) {
    CAPTURE(to_string(row.state), row.claimed_epoch, row.commit);
    const auto end_in = [&](TransactionProtocol protocol) {
      return outcome_of(
          end_transaction(in_state(row.state), {7, row.claimed_epoch}, row.commit, protocol, {}));
    };
    CHECK(end_in(kOlder) == row.older);
    CHECK(end_in(kNewer) == row.newer);
  }
}

TEST_CASE("InitProducerId raises the epoch, and first aborts what is open", "[transactions]") {
  const auto init = [](const Transaction& transaction, std::optional<ProducerEpoch> claimed = {}) {
    return init_producer(transaction, claimed, 1000, kFreshId);
  };
  CHECK(outcome_of(init({})) == "Empty 8/0");
  CHECK(outcome_of(init(in_state(kCompleteCommit))) == "Empty 7/4");
  CHECK(outcome_of(init(in_state(kOngoing))) == "PrepareAbort 7/4");
  CHECK(init(in_state(kOngoing)).fences);
  CHECK(outcome_of(init(in_state(kPrepareCommit))) == "CONCURRENT_TRANSACTIONS");
  CHECK(outcome_of(init(in_state(kEmpty), ProducerEpoch{7, 2})) == "PRODUCER_FENCED");
  CHECK(outcome_of(init(in_state(kEmpty), ProducerEpoch{6, 3})) == "PRODUCER_FENCED");
  const Transaction raised = *init(in_state(kEmpty), ProducerEpoch{7, 3}).next;
  CHECK(outcome_of(init(raised, ProducerEpoch{7, 3})) == "Empty 7/4");  // It is a retry.
  CHECK(outcome_of(init(*init(raised).next, ProducerEpoch{7, 4})) == "PRODUCER_FENCED");
  CHECK(outcome_of(init(in_state(kEmpty, kLastEpoch))) == "Empty 8/0");
}

TEST_CASE("When the epochs run out, the markers have the old id and the producer a new one",
          "[transactions]") {
  const ProducerEpoch last{7, kLastEpoch};
  const Transaction prepared =
      *end_transaction(in_state(kOngoing, kLastEpoch), last, true, kNewer, kFreshId).next;
  CHECK(prepared.producer == ProducerEpoch{7, INT16_MAX});
  CHECK(next_producer(prepared) == ProducerEpoch{8, 0});
  CHECK(add_partitions(prepared, {8, 0}, {}, {.cluster_protocol = kNewer}).error ==
        kConcurrentTransactions);
  const Transaction complete = complete_transaction(prepared, 0);
  CHECK(outcome_of(end_transaction(complete, last, true, kNewer, {})) == "retry");
  CHECK(outcome_of(add_partitions(complete, {8, 0}, {{"t", 0}}, {})) == "Ongoing 8/0");
  CHECK(add_partitions(in_state(kCompleteAbort, INT16_MAX), {7, INT16_MAX}, {}, {}).error ==
        kProducerFenced);
}

TEST_CASE("A producer may write only to the partitions of its open transaction", "[transactions]") {
  CHECK(verify_partition(in_state(kOngoing), {7, 3}, {"t", 0}) == kNone);
  CHECK(verify_partition(in_state(kOngoing), {7, 3}, {"t", 1}) == kTransactionAbortable);
  CHECK(verify_partition(in_state(kOngoing), {7, 2}, {"t", 0}) == kProducerFenced);
  CHECK(verify_partition(in_state(kPrepareAbort), {7, 3}, {"t", 0}) == kConcurrentTransactions);
  CHECK(outcome_of(add_partitions(in_state(kOngoing), {7, 3}, {{"t", 0}}, {})) == "retry");
  CHECK(add_partitions(in_state(kEmpty), {7, 3}, {}, {.is_storing = true}).error ==
        kConcurrentTransactions);
}

TEST_CASE("A stored transaction is read back, and a damaged one is skipped", "[transactions]") {
  const TransactionProtocol protocol = GENERATE(kOlder, kNewer);
  const Transaction prepared =
      *end_transaction(in_state(kOngoing, kLastEpoch), {7, kLastEpoch}, true, protocol, kFreshId)
           .next;
  const std::string key = transaction_key("x");
  const std::string value = transaction_value(prepared, protocol);
  StoredTransactions stored;
  for (std::size_t size = 0; size < value.size(); ++size)
    CHECK_FALSE(replay_transaction(stored, key, value.substr(0, size)));
  REQUIRE(replay_transaction(stored, key, value));
  CHECK(stored.at("x").partitions == prepared.partitions);
  CHECK(stored.at("x").protocol == protocol);
  CHECK(next_producer(stored.at("x")) == next_producer(prepared));
  REQUIRE(replay_transaction(stored, key, std::nullopt));
  CHECK(stored.empty());
}

}  // namespace brokerlab::transaction_test
