// The answers about transactions: readers that wait for one, fenced producers, and torn ones.
#pragma once
#include "lab/explain/why/evidence.h"
#include "lab/explain/why/finding.h"

namespace brokerlab::lab {

void explain_open_transaction(const Evidence& evidence, const PartitionStatus& partition,
                              Explanation& out);
// Those of which this partition lacks a record.
void explain_torn(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                  Explanation& out);
// Producers whose writes the leader of this partition has refused.
void explain_refused_producer(const Evidence& evidence, const PartitionStatus& partition,
                              Explanation& out);
// Empty if the journals do not know that id.
[[nodiscard]] Explanation explain_transactional_id(const Evidence& evidence, const std::string& id);

}  // namespace brokerlab::lab
