// The records of __transaction_state, in Kafka's layouts. The key is a transactional id, and the
// value is its whole state. docs/formats.md has the layouts.
#pragma once
#include <map>

#include "brokerd/coordinator/coordinator_record.h"
#include "brokerd/transactions/transaction.h"

namespace brokerlab {

inline constexpr std::size_t kTransactionalIdBytesMax = INT16_MAX;  // A key has no room for more.

using StoredTransactions = std::map<std::string, Transaction>;

[[nodiscard]] std::string transaction_key(const std::string& transactional_id);
// Only a cluster with the newer protocol writes the version that has room for its fields.
[[nodiscard]] std::string transaction_value(const Transaction& transaction,
                                            TransactionProtocol cluster_protocol);
// False, with nothing changed, if the record is in no layout that is known here.
[[nodiscard]] bool replay_transaction(StoredTransactions& transactions, std::string_view key,
                                      std::optional<std::string_view> value);

}  // namespace brokerlab
