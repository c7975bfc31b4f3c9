// Checks that each write in a topic's ledger is in the topic's logs now.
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
#include "lab/explain/audit/tally.h"
#include "lab/explain/audit/write_range.h"

namespace brokerlab::lab {

struct Audit {
  std::string topic;
  std::string ledger_folder;
  Ledger ledger;
  Instant time;  // Of the reading of the ledger.
  AuditFindings findings;
  std::map<std::int32_t, std::string> unreadable;  // Partitions, each with the reason.
  // The ledger has nothing of clients from outside the lab. These are the partitions in which a
  // broker has acknowledged their records, and its notes on those that may not all have been kept.
  std::set<std::int32_t> shared;
  std::vector<TapNote> outside_doubts;

  // Of all clients, each in the order of `sort_ranges`.
  std::vector<WriteRange> losses;       // Acknowledged, and not in the log.
  std::vector<WriteRange> uncommitted;  // In the leader's log, but not below the high watermark.

  // More may be lost than `findings` counts, even where the partitions can be read.
  [[nodiscard]] bool may_miss_losses() const {
    return !outside_doubts.empty() || findings.counts.unexplained > 0;
  }
  // Each is for the whole topic and all clients, and nothing if it cannot be known.
  [[nodiscard]] std::optional<std::int64_t> lost() const;
  [[nodiscard]] std::optional<std::int64_t> duplicated() const;
  [[nodiscard]] std::optional<std::int64_t> unavailable() const;
};

[[nodiscard]] inline const LedgerWrite& write_of(const Audit& audit, const RecordId& id) {
  return audit.ledger.at(id.run).writes[id.index];
}

[[nodiscard]] inline bool was_renumbered(const Audit& audit, const RecordId& id) {
  return std::ranges::binary_search(audit.findings.renumbered, id);
}

[[nodiscard]] Audit take_audit(Context& context, const std::string& topic);

// The lost records that a reader had seen before they were lost.
[[nodiscard]] std::set<RecordId> lost_after_reading(const Audit& audit);

}  // namespace brokerlab::lab
