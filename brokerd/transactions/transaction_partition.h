// The transactional ids of one partition of __transaction_state, for one leader epoch in which this
// broker leads it. That epoch is the coordinator's epoch. It stores each step that a rule has
// decided, and carries a prepared transaction to its end. Kafka: TransactionStateManager.
#pragma once
#include "brokerd/coordinator/coordinator_log.h"
#include "brokerd/transactions/marker_sender.h"
#include "brokerd/transactions/transaction_journal.h"
#include "brokerd/transactions/transaction_records.h"
#include "brokerd/transactions/transaction_rules.h"

namespace brokerlab {

class TransactionPartition {
 public:
  struct Entry {
    TransactionJournal journal;
    Transaction transaction;  // As it is stored. A step that is being stored does not show here.
    bool is_storing = false;
    Instant times_out_at;  // It matters only while the transaction is ongoing.
  };
  using Done = std::function<void(Error)>;

  TransactionPartition(BrokerContext& broker, ReplicaManager& replicas, MarkerSender& markers,
                       const Partition& leader);
  ~TransactionPartition();
  void resign(EventId cause);

  [[nodiscard]] bool is_loading() const { return log_.is_loading(); }
  [[nodiscard]] LeaderEpoch epoch() const { return epoch_; }
  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] Entry* find(const std::string& id);
  Entry& find_or_create(const std::string& id);
  [[nodiscard]] TransactionFacts facts_for(const Entry& entry) const;

  // `done` is always called, perhaps before this returns. After an error the step may be in the log
  // all the same, and so count for the next coordinator. `fencing` is why the producer is fenced.
  void store(const std::string& id, Transaction next, Done done,
             std::optional<event::ProducerFenced::Reason> fencing = std::nullopt);
  void abort_timed_out();
  void expire_ids();

 private:
  void take_over();
  void apply(const std::string& id, Transaction next);
  void send_markers(const std::string& id);
  void complete(const std::string& id);

  BrokerContext& broker_;
  MarkerSender& markers_;
  LeaderEpoch epoch_;
  EventId elected_;
  std::map<std::string, Entry> entries_;
  StoredTransactions stored_;          // It is used only while loading.
  std::set<std::string> uncompleted_;  // They have all markers, and the last step has failed.
  Timer completion_retry_;
  CoordinatorLog log_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
