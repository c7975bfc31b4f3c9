// `produce --to`: one Produce request straight to a broker, leader or not, with no retry. It shows
// the answer that a real client would hide by retrying elsewhere.
#pragma once

#include "lab/cluster/clients.h"
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// Counts the outcome in `writes`, and returns what went wrong. All records are for one partition.
[[nodiscard]] std::vector<ClientError> write_directly(Context& context, LedgerWriter& ledger,
                                                      const BrokerStatus& broker,
                                                      const ClientOptions& options,
                                                      const std::vector<NewRecord>& records,
                                                      Duration timeout, WritesByPartition& writes);

}  // namespace brokerlab::lab
