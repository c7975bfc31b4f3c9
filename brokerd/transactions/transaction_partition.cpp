#include "brokerd/transactions/transaction_partition.h"

#include <cassert>

#include "brokerd/coordinator/group_home.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

constexpr Milliseconds kCompletionBackoff{100};

std::int64_t replay_transactions(StoredTransactions& stored, const BatchHeader& header,
                                 std::string_view batch) {
  std::int64_t skipped = 0;
  RecordReader reader(header, batch);
  while (const Record* each = reader.next()) {
    if (!each->key || !replay_transaction(stored, *each->key, each->value)) ++skipped;
  }
  return skipped;
}

Error as_transaction_error(Error of_write) {
  const Error error = as_coordinator_error(of_write);
  if (error == Error::kRequestTimedOut) return Error::kCoordinatorNotAvailable;
  return error == Error::kMessageTooLarge ? Error::kUnknownServerError : error;
}

}  // namespace

TransactionPartition::TransactionPartition(BrokerContext& broker, ReplicaManager& replicas,
                                           MarkerSender& markers, const Partition& leader)
    : broker_(broker),
      markers_(markers),
      epoch_(leader.leader_epoch()),
      elected_(leader.role_event()),
      completion_retry_(broker.platform.clock),
      log_(broker, replicas, leader.id()) {
  log_.load(std::bind_front(replay_transactions, std::ref(stored_)), [this] { take_over(); });
}

TransactionPartition::~TransactionPartition() {
  for (const auto& [id, entry] : entries_) markers_.cancel(id);
}

// It cannot know which markers the last coordinator has sent, so it sends them all.
void TransactionPartition::take_over() {
  Clock& clock = broker_.platform.clock;
  for (auto& [id, transaction] : std::exchange(stored_, {})) {
    Entry& entry = find_or_create(id);
    entry.transaction = transaction;
    entry.journal.loaded(transaction);
    if (transaction.is_prepared()) send_markers(id);
    if (transaction.state != TransactionState::kOngoing) continue;
    const std::int64_t timeout_ms = std::max(transaction.timeout_ms, 0);
    const std::int64_t oldest_ms = clock.ages().timestamp_at_age(timeout_ms);
    const std::int64_t start_ms =
        std::clamp(transaction.start_time_ms, oldest_ms, oldest_ms + timeout_ms);
    entry.times_out_at = clock.now() + Milliseconds{start_ms - oldest_ms};
  }
}

void TransactionPartition::resign(EventId cause) {
  for (auto& [id, entry] : entries_) entry.journal.unloaded(entry.transaction, cause);
}

TransactionPartition::Entry* TransactionPartition::find(const std::string& id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

TransactionPartition::Entry& TransactionPartition::find_or_create(const std::string& id) {
  return entries_.try_emplace(id, Entry{{broker_, log_.id(), id, elected_}}).first->second;
}

TransactionFacts TransactionPartition::facts_for(const Entry& entry) const {
  return {broker_.platform.clock.unix_time_ms(), entry.is_storing,
          broker_.is_kraft() ? TransactionProtocol::kNewer : TransactionProtocol::kOlder};
}

void TransactionPartition::store(const std::string& id, Transaction next, Done done,
                                 std::optional<event::ProducerFenced::Reason> fencing) {
  Entry& entry = entries_.at(id);
  assert(!entry.is_storing);
  entry.is_storing = true;
  const CoordinatorRecord record{transaction_key(id),
                                 transaction_value(next, facts_for(entry).cluster_protocol)};
  const Milliseconds timeout{next.timeout_ms};
  log_.store({record}, timeout,
             [this, is_alive = lifetime_.witness(), id, next = std::move(next), fencing,
              done = std::move(done)](Error of_write) {
               if (!is_alive()) return done(Error::kNotCoordinator);
               Entry& stored = entries_.at(id);
               stored.is_storing = false;
               if (of_write != Error::kNone) return done(as_transaction_error(of_write));
               if (fencing) stored.journal.fenced(stored.transaction, *fencing);
               apply(id, next);
               done(Error::kNone);
             });
}

void TransactionPartition::apply(const std::string& id, Transaction next) {
  Entry& entry = entries_.at(id);
  if (entry.transaction.state != TransactionState::kOngoing)
    entry.times_out_at = broker_.platform.clock.now() + Milliseconds{next.timeout_ms};
  entry.transaction = std::move(next);
  entry.journal.changed(entry.transaction);
  if (entry.transaction.is_prepared()) send_markers(id);
}

void TransactionPartition::send_markers(const std::string& id) {
  markers_.send(id, entries_.at(id).transaction, epoch_, [this, id] { complete(id); });
}

// No client waits for this step, so the coordinator itself tries it again.
void TransactionPartition::complete(const std::string& id) {
  const std::int64_t now_ms = broker_.platform.clock.unix_time_ms();
  store(id, complete_transaction(entries_.at(id).transaction, now_ms),
        lifetime_.guard([this, id](Error error) {
          if (error == Error::kNone) return;
          uncompleted_.insert(id);
          completion_retry_.start(kCompletionBackoff, [this] {
            for (const std::string& each : std::exchange(uncompleted_, {})) complete(each);
          });
        }));
}

// If the step fails, the next check tries it again.
void TransactionPartition::abort_timed_out() {
  for (auto& [id, entry] : entries_) {
    if (entry.transaction.state != TransactionState::kOngoing || entry.is_storing ||
        entry.times_out_at >= broker_.platform.clock.now()) {
      continue;
    }
    store(
        id, fence_producer(entry.transaction, facts_for(entry)), [](Error /*error*/) {},
        event::ProducerFenced::Reason::kTimedOut);
  }
}

void TransactionPartition::expire_ids() {
  const std::int64_t oldest_ms = broker_.platform.clock.ages().timestamp_at_age(
      broker_.settings.number("transactional.id.expiration.ms"));
  for (auto next = entries_.begin(); next != entries_.end();) {
    auto& [id, entry] = *next++;
    const Transaction& transaction = entry.transaction;
    if (transaction.state == TransactionState::kOngoing || transaction.is_prepared() ||
        entry.is_storing || transaction.update_time_ms > oldest_ms) {
      continue;
    }
    entry.is_storing = true;
    log_.store({{transaction_key(id), std::nullopt}},
               broker_.settings.milliseconds("request.timeout.ms"),
               lifetime_.guard([this, id = id](Error error) {
                 Entry& expired = entries_.at(id);
                 expired.is_storing = false;
                 if (error != Error::kNone) return;
                 expired.journal.expired(expired.transaction);
                 entries_.erase(id);
               }));
  }
}

}  // namespace brokerlab
