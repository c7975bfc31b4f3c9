#include "lab/explain/why/transaction_claims.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab::claim {
namespace {

std::string transaction_sentence(const ReadersWait& that) {
  return fmt::format(
      "A consumer with read_committed cannot read {} from offset {} on, because a transaction "
      "that is still open holds the last stable offset there. The high watermark is {}.",
      to_string(that.partition), that.last_stable_offset, that.high_watermark);
}

std::string transaction_sentence(const OpenedBy& that) {
  if (that.transactional_id.empty()) {
    return fmt::format(
        "The transaction belongs to producer id {}, whose transactional id is not in the journals.",
        that.producer_id);
  }
  return fmt::format("The transaction belongs to the transactional id {}.",
                     in_quotes(that.transactional_id));
}

std::string transaction_sentence(const TransactionCoordinator& that) {
  if (that.broker == kNoBroker) {
    return fmt::format("The transactional id {} has no coordinator, because {} has no leader.",
                       in_quotes(that.transactional_id), to_string(that.home));
  }
  return fmt::format("The coordinator of {} is broker {}, which leads {}.",
                     in_quotes(that.transactional_id), that.broker, to_string(that.home));
}

std::string transaction_sentence(const ProducerIsFenced& that) {
  return fmt::format("The producer that had the transactional id {} in epoch {} is fenced.",
                     in_quotes(that.transactional_id), that.epoch);
}

std::string transaction_sentence(const ProducerWasRefused& that) {
  return fmt::format("Broker {} has refused it with {}.", that.broker, that.error);
}

std::string transaction_sentence(const Torn& that) {
  return fmt::format("A transaction of {} is torn. Committed: {}. Lost or aborted: {}.",
                     in_quotes(that.transactional_id), that.committed, that.missing);
}

}  // namespace

std::string say_of_transaction(const OfTransaction& that) {
  return std::visit([](const auto& each) { return transaction_sentence(each); }, that);
}

}  // namespace brokerlab::lab::claim
