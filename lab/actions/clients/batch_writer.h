// Writes records with acks=all through a DirectClient, one batch at a time.
#pragma once
#include "brokerd/log/record_batch.h"
#include "lab/cluster/protocol/direct_client.h"

namespace brokerlab::lab {

// What a transactional producer adds to its writes.
struct BatchOwner {
  std::string transactional_id;
  // It is called once for each batch, with the partition and the number of records.
  std::function<BatchHeader(std::int32_t, std::int32_t)> next_header;
};

// Enters each write and its outcome in the ledger and in `writes`. At the first batch that fails it
// throws RequestFailed, and the records that have not been sent then count as failed too.
void write_batches(DirectClient& client, LedgerWriter& ledger, const std::string& topic,
                   const std::vector<NewRecord>& records, WritesByPartition& writes,
                   const std::optional<BatchOwner>& owner = std::nullopt);

}  // namespace brokerlab::lab
