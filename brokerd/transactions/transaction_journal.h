// The events of one transactional id, and their sentences. Each is caused by the one before it.
#pragma once
#include "brokerd/context/broker_context.h"
#include "brokerd/events/transaction.h"
#include "brokerd/transactions/transaction.h"

namespace brokerlab {

[[nodiscard]] event::TransactionOwner owner_fact(const std::string& transactional_id,
                                                 ProducerEpoch producer);

class TransactionJournal {
 public:
  // A busy producer would fill the journal. So only this many changes of state are recorded after
  // each InitProducerId, each fencing and each change of coordinator.
  static constexpr int kChangesRecordedMax = 60;

  TransactionJournal(BrokerContext& broker, TopicPartition home, std::string transactional_id,
                     EventId cause)
      : broker_(broker), home_(std::move(home)), id_(std::move(transactional_id)), last_(cause) {}

  void loaded(const Transaction& transaction);
  void unloaded(const Transaction& transaction, EventId cause);
  void changed(const Transaction& transaction);
  void fenced(const Transaction& before, event::ProducerFenced::Reason reason);
  // A fenced producer may try again and again, and is recorded once.
  void refused(const Transaction& transaction, ProducerEpoch claimed);
  void expired(const Transaction& transaction);

 private:
  [[nodiscard]] EventId record(EventDetails what, EventId cause, std::string text) const;
  [[nodiscard]] std::string name() const;

  BrokerContext& broker_;
  TopicPartition home_;
  std::string id_;
  EventId last_;
  EventId last_fencing_ = EventId::kNone;  // The last event that gave the id a new owner.
  int changes_recorded_ = 0;
  std::optional<ProducerEpoch> last_refused_;
};

}  // namespace brokerlab
