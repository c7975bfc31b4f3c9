// The answer for a consumer group: why it is stuck, why it rebalanced, and why it reads records
// again.
#pragma once
#include "lab/explain/why/findings.h"
#include "lab/explain/why/group_evidence.h"

namespace brokerlab::lab {

// Gather `group` before `evidence`, so that no commit is newer than the logs' ends in the snapshot.
// It is empty if there is no sign of such a group.
[[nodiscard]] Explanation explain_group(const Evidence& evidence, const GroupEvidence& group);

// The rest are parts of that answer.

// Null if the topic has been deleted, or a client has named a partition that does not exist.
[[nodiscard]] const PartitionStatus* find_read_partition(const Snapshot& cluster,
                                                         const TopicPartition& id);

void explain_rebalances(const Evidence& evidence, const GroupEvidence& group, Explanation& out);
void explain_leaving(const Evidence& evidence, const GroupEvidence& group, Explanation& out);
void explain_rereads(const Evidence& evidence, const GroupEvidence& group, Explanation& out);
// Adds to a finding that rebalance, and what began it.
void trace_rebalance(const Evidence& evidence, const GroupEvidence& group, Finding& finding,
                     const JournalEntry& rebalance);

}  // namespace brokerlab::lab
