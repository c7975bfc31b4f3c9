#include "lab/backends/process/transaction_cycle.h"

namespace brokerlab::lab {
namespace {

constexpr int kTransactionCallWaitMs = 10;

using LibraryError = std::unique_ptr<rd_kafka_error_t, void (*)(rd_kafka_error_t*)>;

LibraryError owned_error(rd_kafka_error_t* error) { return {error, rd_kafka_error_destroy}; }

}  // namespace

bool TransactionCycle::begin() {
  if (step_ != Step::kReady || context_.now() < next_begin_at_) return false;
  if (owned_error(rd_kafka_begin_transaction(producer_.client().handle()))) return false;
  step_ = Step::kCommitting;
  failed_before_ = total_of(producer_.writes()).failed;
  next_begin_at_ = context_.now() + kLoadTransactionInterval;
  ledger_.own_transaction(context_.now());
  return true;
}

void TransactionCycle::advance() {
  rd_kafka_t* const handle = producer_.client().handle();
  if (step_ == Step::kInitializing) {
    if (!owned_error(rd_kafka_init_transactions(handle, kTransactionCallWaitMs)))
      step_ = Step::kReady;
    return;
  }
  if (step_ == Step::kReady || producer_.pending() > 0) return;
  // librdkafka would commit the rest, if it had refused to take one of the writes.
  if (total_of(producer_.writes()).failed > failed_before_) step_ = Step::kAborting;
  const LibraryError error = owned_error(
      step_ == Step::kCommitting ? rd_kafka_commit_transaction(handle, kTransactionCallWaitMs)
                                 : rd_kafka_abort_transaction(handle, kTransactionCallWaitMs));
  if (!error) {
    step_ = Step::kReady;
  } else if (rd_kafka_error_txn_requires_abort(error.get()) != 0) {
    step_ = Step::kAborting;
  }
}

}  // namespace brokerlab::lab
