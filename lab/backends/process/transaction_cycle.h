// Takes a load's librdkafka producer through one transaction after another. No call waits for
// long: librdkafka goes on in the background, and the same call is made again.
#pragma once
#include "lab/backends/process/producer.h"

namespace brokerlab::lab {

class TransactionCycle {
 public:
  TransactionCycle(Context& context, LedgerWriter& ledger, Producer& producer)
      : context_(context), ledger_(ledger), producer_(producer) {}

  // If it returns true, the records that are sent before the next `advance` are one transaction.
  [[nodiscard]] bool begin();
  void advance();  // Commits the open transaction, or aborts it if a write has failed.
  void restart() { step_ = Step::kInitializing; }  // The producer has a new client.
  [[nodiscard]] bool is_open() const {
    return step_ == Step::kCommitting || step_ == Step::kAborting;
  }

 private:
  enum class Step { kInitializing, kReady, kCommitting, kAborting };

  Context& context_;
  LedgerWriter& ledger_;
  Producer& producer_;
  Step step_ = Step::kInitializing;
  std::int64_t failed_before_ = 0;  // Writes, when the open transaction began.
  Instant next_begin_at_;
};

}  // namespace brokerlab::lab
