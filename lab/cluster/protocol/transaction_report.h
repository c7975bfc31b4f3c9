// What coordinators say about their transactional ids.
#pragma once
#include "brokerd/wire/transaction_admin.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {

using TransactionReport = wire::DescribeTransactionsResponse::Transaction;

// One try. Nothing if the id is not in use. Throws Refused if no coordinator can answer at present.
[[nodiscard]] std::optional<TransactionReport> describe_transaction(Context& context,
                                                                    const Snapshot& cluster,
                                                                    const std::string& id,
                                                                    Duration timeout);

struct TransactionListing {
  std::map<std::string, std::pair<BrokerId, TransactionReport>> by_id;  // With the coordinator.
  std::int64_t unheard_partitions = 0;  // Of __transaction_state. Their ids are missing.
};

[[nodiscard]] TransactionListing list_transactions(Context& context, const Snapshot& cluster,
                                                   Duration timeout);

}  // namespace brokerlab::lab
