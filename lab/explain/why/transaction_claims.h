// All that `why` can say of transactions, as data. See claims.h.
#pragma once
#include <string>
#include <variant>

#include "brokerd/base/ids.h"

namespace brokerlab::lab::claim {

// An open transaction holds the last stable offset below the high watermark.
struct ReadersWait {
  TopicPartition partition;
  Offset last_stable_offset;
  Offset high_watermark;
};
struct OpenedBy {
  std::int64_t producer_id;
  std::string transactional_id;  // Empty if the journals do not say.
};
struct TransactionCoordinator {
  std::string transactional_id;
  BrokerId broker;  // It may be kNoBroker.
  TopicPartition home;
};
struct ProducerIsFenced {
  std::string transactional_id;
  std::int64_t epoch;
};
struct ProducerWasRefused {
  BrokerId broker;
  std::string error;
};
struct Torn {
  std::string transactional_id;
  std::string committed;  // The names of the records.
  std::string missing;
};

using OfTransaction = std::variant<ReadersWait, OpenedBy, TransactionCoordinator, ProducerIsFenced,
                                   ProducerWasRefused, Torn>;

[[nodiscard]] std::string say_of_transaction(const OfTransaction& that);

}  // namespace brokerlab::lab::claim
