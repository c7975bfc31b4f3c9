#include "brokerd/transactions/transaction_journal.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

constexpr std::size_t kIdBytesInEventMax = 255;
constexpr std::size_t kPartitionsInEventMax = 20;

std::string list_partitions(const Transaction& transaction) {
  std::string list;
  std::size_t count = 0;
  for (const TopicPartition& id : transaction.partitions) {
    if (++count > kPartitionsInEventMax) break;
    list += (list.empty() ? "" : ",") + to_string(id);
  }
  return list;
}

std::string describe_change(const Transaction& transaction) {
  const std::string partitions = counted(std::ssize(transaction.partitions), "partition");
  switch (transaction.state) {
    case TransactionState::kOngoing:
      return fmt::format("is open, and has {}", partitions);
    case TransactionState::kPrepareCommit:
      return fmt::format("will commit. The coordinator now sends a marker to {}", partitions);
    case TransactionState::kPrepareAbort:
      return fmt::format("will abort. The coordinator now sends a marker to {}", partitions);
    case TransactionState::kCompleteCommit:
      return "is committed in all its partitions";
    default:
      return "is aborted in all its partitions";
  }
}

}  // namespace

event::TransactionOwner owner_fact(const std::string& transactional_id, ProducerEpoch producer) {
  return {printable(transactional_id.substr(0, kIdBytesInEventMax)), producer.id, producer.epoch};
}

void TransactionJournal::loaded(const Transaction& transaction) {
  const std::string state = to_string(transaction.state);
  last_ = record(event::TransactionLoaded{owner_fact(id_, transaction.producer), state}, last_,
                 fmt::format("Broker {} now coordinates transactional id {}: from {} it has read "
                             "the state {}.",
                             broker_.id, name(), to_string(home_), state));
}

void TransactionJournal::unloaded(const Transaction& transaction, EventId cause) {
  last_ = record(event::TransactionUnloaded{owner_fact(id_, transaction.producer)}, cause,
                 fmt::format("Broker {} stops coordinating transactional id {}: it no longer "
                             "leads {}.",
                             broker_.id, name(), to_string(home_)));
}

void TransactionJournal::changed(const Transaction& transaction) {
  const event::TransactionOwner owner = owner_fact(id_, transaction.producer);
  if (transaction.state == TransactionState::kEmpty) {
    changes_recorded_ = 0;
    last_ = last_fencing_ =
        record(event::ProducerInitialized{owner}, last_,
               fmt::format("Transactional id {} now belongs to producer {} in epoch {}.", name(),
                           owner.producer_id, owner.producer_epoch));
    return;
  }
  if (changes_recorded_ == kChangesRecordedMax) return;
  const bool is_last = ++changes_recorded_ == kChangesRecordedMax;
  last_ = record(
      event::TransactionChanged{owner, to_string(transaction.state), list_partitions(transaction)},
      last_,
      fmt::format("The transaction of {} {}.{}", name(), describe_change(transaction),
                  is_last ? " Further changes by this producer are not recorded." : ""));
}

void TransactionJournal::fenced(const Transaction& before, event::ProducerFenced::Reason reason) {
  const std::string why =
      reason == event::ProducerFenced::Reason::kReplaced
          ? "A producer has asked for the id while a transaction was open"
          : fmt::format(
                "Its transaction has been open for more than {} ms (transaction.timeout.ms)",
                before.timeout_ms);
  changes_recorded_ = 0;
  last_ = last_fencing_ =
      record(event::ProducerFenced{owner_fact(id_, before.producer), reason}, last_,
             fmt::format("The coordinator fences epoch {} of transactional id {}. {}.",
                         before.producer.epoch, name(), why));
}

void TransactionJournal::refused(const Transaction& transaction, ProducerEpoch claimed) {
  if (std::exchange(last_refused_, claimed) == claimed) return;
  static_cast<void>(
      record(event::ProducerRefused{owner_fact(id_, claimed), to_string(Error::kProducerFenced)},
             last_fencing_,
             fmt::format("The coordinator refuses a producer with epoch {}, because transactional "
                         "id {} is at epoch {}.",
                         claimed.epoch, name(), transaction.producer.epoch)));
}

void TransactionJournal::expired(const Transaction& transaction) {
  last_ = record(event::TransactionalIdExpired{owner_fact(id_, transaction.producer)}, last_,
                 fmt::format("The coordinator forgets transactional id {}: nobody has used it for "
                             "transactional.id.expiration.ms.",
                             name()));
}

EventId TransactionJournal::record(EventDetails what, EventId cause, std::string text) const {
  return broker_.platform.journal.record(
      {.what = std::move(what), .cause = cause, .partition = home_, .text = std::move(text)});
}

std::string TransactionJournal::name() const {
  return "'" + owner_fact(id_, {}).transactional_id + "'";
}

}  // namespace brokerlab
