// What a coordinator stores for one transactional id. Kafka: TransactionMetadata.
//
//   From                      To                By
//   Empty, Complete...        Empty             InitProducerId, which raises the epoch
//   Empty, Complete...        Ongoing           The first partition of a transaction is added.
//   Ongoing                   Ongoing           Another partition is added.
//   Ongoing                   PrepareCommit     EndTxn
//   Ongoing                   PrepareAbort      EndTxn, the timeout, or InitProducerId
//   Empty, Complete...        PrepareAbort      EndTxn, only in the newer protocol
//   Prepare...                Complete...       Every partition has its marker.
//
// This is a two-phase commit. Once a Prepare state is stored, the outcome is fixed: whichever
// broker coordinates the id from then on writes the markers.
#pragma once
#include <array>
#include <set>
#include <string>
#include <string_view>

#include "brokerd/log/record_batch.h"

namespace brokerlab {

// With the numbers that __transaction_state has for them.
enum class TransactionState : std::int8_t {
  kEmpty,
  kOngoing,
  kPrepareCommit,
  kPrepareAbort,
  kCompleteCommit,
  kCompleteAbort,
};

// Kafka never stores the last two, but a client may ask for them.
inline constexpr std::array<std::string_view, 8> kTransactionStateNames = {
    "Empty",          "Ongoing",       "PrepareCommit", "PrepareAbort",
    "CompleteCommit", "CompleteAbort", "Dead",          "PrepareEpochFence"};

[[nodiscard]] inline std::string to_string(TransactionState state) {
  return std::string(kTransactionStateNames.at(static_cast<std::size_t>(state)));
}

// In the newer protocol the end of each transaction raises the epoch. So a late write or a late
// marker cannot be taken for a part of the next transaction.
enum class TransactionProtocol : std::int8_t { kOlder, kNewer };

struct ProducerEpoch {
  std::int64_t id = kNoProducerId;
  std::int16_t epoch = -1;
  friend bool operator==(const ProducerEpoch&, const ProducerEpoch&) = default;
};

struct Transaction {
  ProducerEpoch producer;  // The only one that may use the transactional id.
  std::int32_t timeout_ms = 0;
  TransactionState state = TransactionState::kEmpty;
  std::set<TopicPartition> partitions;
  std::int64_t start_time_ms = -1;
  std::int64_t update_time_ms = -1;
  TransactionProtocol protocol = TransactionProtocol::kOlder;
  // When the epochs of a producer id run out, it is replaced by a new id.
  std::int64_t previous_producer_id = kNoProducerId;
  std::int64_t next_producer_id = kNoProducerId;
  // A request with this epoch is a retry of the one that raised it. It is not stored.
  std::int16_t previous_epoch = -1;

  [[nodiscard]] bool is_prepared() const {
    return state == TransactionState::kPrepareCommit || state == TransactionState::kPrepareAbort;
  }
};

}  // namespace brokerlab
