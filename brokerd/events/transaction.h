// The events of transactions. A coordinator records most of them, and their partition is then its
// partition of __transaction_state.
#pragma once
#include <array>

#include "brokerd/base/event.h"

namespace brokerlab::event {

// The facts of every event about one transactional id.
struct TransactionOwner {
  std::string transactional_id;
  std::int64_t producer_id = -1;
  std::int64_t producer_epoch = -1;
  static void describe(auto& facts, auto& self) {
    facts.field("transactional_id", self.transactional_id);
    facts.field("producer_id", self.producer_id);
    facts.field("producer_epoch", self.producer_epoch);
  }
};

// A producer has been given the transactional id. All earlier epochs are fenced from now on.
struct ProducerInitialized {
  static constexpr std::string_view kName = "producer-initialized";
  TransactionOwner owner;
  static void describe(auto& facts, auto& self) { facts.shared(self.owner); }
};

// The coordinator has stored a new state. The journal has only the first transactions of each
// producer, because a busy one ends hundreds in a second. It has all that end for another reason.
struct TransactionChanged {
  static constexpr std::string_view kName = "transaction-changed";
  TransactionOwner owner;
  std::string state;       // Kafka's name for it, such as "PrepareCommit".
  std::string partitions;  // "orders-0,orders-1"
  static void describe(auto& facts, auto& self) {
    facts.shared(self.owner);
    facts.field("state", self.state);
    facts.field("partitions", self.partitions);
  }
};

// The coordinator has raised the epoch, and aborts the open transaction. `owner` has the old epoch.
struct ProducerFenced {
  static constexpr std::string_view kName = "producer-fenced";
  enum class Reason : std::int8_t { kReplaced, kTimedOut };
  static constexpr std::array<std::string_view, 2> kReasons = {"replaced", "timed-out"};
  TransactionOwner owner;
  std::optional<Reason> reason;
  static void describe(auto& facts, auto& self) {
    facts.shared(self.owner);
    facts.word("reason", self.reason, kReasons);
  }
};

// A coordinator or a leader has refused a fenced producer. `owner` has the epoch that was claimed.
struct ProducerRefused {
  static constexpr std::string_view kName = "producer-refused";
  TransactionOwner owner;
  std::string error;
  static void describe(auto& facts, auto& self) {
    facts.shared(self.owner);
    facts.field("error", self.error);
  }
};

// A new coordinator has read the transactional id from __transaction_state.
struct TransactionLoaded {
  static constexpr std::string_view kName = "transaction-loaded";
  TransactionOwner owner;
  std::string state;
  static void describe(auto& facts, auto& self) {
    facts.shared(self.owner);
    facts.field("state", self.state);
  }
};

// The broker no longer leads the id's partition of __transaction_state.
struct TransactionUnloaded {
  static constexpr std::string_view kName = "transaction-unloaded";
  TransactionOwner owner;
  static void describe(auto& facts, auto& self) { facts.shared(self.owner); }
};

struct TransactionalIdExpired {
  static constexpr std::string_view kName = "transactional-id-expired";
  TransactionOwner owner;
  static void describe(auto& facts, auto& self) { facts.shared(self.owner); }
};

// A leader has refused a marker, because it knows a later coordinator or a later producer epoch.
struct MarkerRefused {
  static constexpr std::string_view kName = "marker-refused";
  std::int64_t producer_id = -1;
  std::string error;
  static void describe(auto& facts, auto& self) {
    facts.field("producer_id", self.producer_id);
    facts.field("error", self.error);
  }
};

// A broker asks for __transaction_state to be created.
struct TransactionTopicNeeded {
  static constexpr std::string_view kName = "transaction-topic-needed";
};

// __transaction_state cannot be created, so no transaction can work.
struct TransactionTopicRefused {
  static constexpr std::string_view kName = "transaction-topic-refused";
};

}  // namespace brokerlab::event
