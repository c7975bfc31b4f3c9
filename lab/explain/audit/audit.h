// Checks that each acknowledged write is in the topic's logs now. The writes of the lab's clients
// are in the topic's ledger, and those of other clients are in the brokers' notes.
//
// The log that counts is that of the leader in the registry, never that of a broker which merely
// believes that it leads. It is read from disk, which also shows what lies past the high watermark,
// but only once that leader has answered a client: what no client can read is unavailable.
#pragma once
#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/console.h"
#include "lab/explain/audit/outside_clients.h"
#include "lab/explain/audit/tally.h"
#include "lab/explain/audit/transaction_tally.h"
#include "lab/explain/audit/write_range.h"

namespace brokerlab::lab {

struct Audit {
  std::string topic;
  std::string ledger_folder;
  Ledger ledger;
  Instant time;            // Of the reading of the ledger.
  AuditFindings findings;  // About the lab's own clients.
  OutsideAudit outside;
  TransactionFindings transactions;
  std::map<std::int32_t, std::string> unreadable;  // Partitions, each with the reason.
  std::set<std::int32_t> shared;  // The partitions to which outside clients have written.
  // Those of them in which brokers of release 1.1.0 acknowledged writes, and noted no count.
  std::set<std::int32_t> uncounted;
  // Acknowledged records of outside clients that may be lost, and cannot be counted.
  std::vector<TapNote> outside_doubts;
  // A script has started a program on a back end whose brokers have no tap.
  bool misses_clients = false;

  // Of all clients, each in the order of `sort_ranges`.
  std::vector<WriteRange> losses;       // Acknowledged, and not in the log.
  std::vector<WriteRange> uncommitted;  // In the leader's log, but not below the high watermark.

  // The losses of all clients that are proven. An outside write with acks=0 is not among them,
  // because it was never acknowledged.
  [[nodiscard]] std::int64_t lost_at_least() const;
  // More may be lost than that, even where the partitions can be read.
  [[nodiscard]] bool may_miss_losses() const;
  // Each is for the whole topic and all clients, and nothing if it cannot be known.
  [[nodiscard]] std::optional<std::int64_t> lost() const;
  [[nodiscard]] std::optional<std::int64_t> duplicated() const;
  [[nodiscard]] std::optional<std::int64_t> unavailable() const;
  [[nodiscard]] std::optional<std::int64_t> torn() const;
};

[[nodiscard]] inline const LedgerWrite& write_of(const Audit& audit, const RecordId& id) {
  return audit.ledger.at(id.run).writes[id.index];
}

[[nodiscard]] inline bool was_renumbered(const Audit& audit, const RecordId& id) {
  return std::ranges::binary_search(audit.findings.renumbered, id);
}

[[nodiscard]] Audit take_audit(Context& context, const std::string& topic);
// This is quick. If it is false, an audit would have no write to count.
[[nodiscard]] bool has_writes_to_audit(Context& context, const Uuid& topic);

// The lost records that a reader had seen before they were lost.
[[nodiscard]] std::set<RecordId> lost_after_reading(const Audit& audit);

}  // namespace brokerlab::lab
