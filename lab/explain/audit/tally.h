// The audit's arithmetic: the ledger against the records that the leaders' logs hold. No I/O.
#pragma once
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "lab/explain/audit/log_history.h"

namespace brokerlab::lab {

struct AuditCounts {
  // From the ledger alone. sent = acked + failed + pending.
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::int64_t pending = 0;
  // Acknowledged, but not to be read. No write counts under two of these.
  std::int64_t lost = 0;
  std::int64_t unavailable = 0;  // Its partition cannot be read, so nobody can tell.
  std::int64_t uncommitted = 0;  // In the leader's log, but not below the high watermark.
  std::int64_t removed = 0;      // By retention or compaction, as was meant.
  std::int64_t unexplained = 0;  // Lost or removed, and there is no evidence for which.
  // In the log, but not as a producer would think.
  std::int64_t duplicated = 0;  // Copies beyond the first.
  std::int64_t reordered = 0;   // It lies behind a record that its producer sent later.
  std::int64_t unacked_present = 0;
  // Records below the high watermark, whoever wrote them.
  std::int64_t readable = 0;
  bool operator==(const AuditCounts&) const = default;
};

struct AuditFindings {
  AuditCounts counts;
  // Each in the order in which they were sent.
  std::vector<RecordId> lost, uncommitted, duplicated, reordered, unacked_present;
  // The duplicated of which each copy came in a new producer epoch: no leader can know such a
  // retry.
  std::vector<RecordId> renumbered;
  std::map<Error, std::int64_t> failures;
};

// A producer's id and epoch. Its sequence numbers begin anew in each.
using Numbering = std::pair<std::int64_t, std::int16_t>;

class Tally {
 public:
  // The ledger must have been read before the logs, or a new write would seem lost.
  explicit Tally(const Ledger& ledger);

  // A partition's records are added in the order of their offsets, and then it is closed. One that
  // is never closed is unavailable, and must have no records added.
  void add(std::int32_t partition, Offset offset, bool committed, std::optional<RecordId> id,
           Numbering numbering = {});
  // A marker takes up an offset, but nobody wrote it as a record, and nobody reads it as one.
  void add_marker(std::int32_t partition, Offset offset) { add(partition, offset, false, {}); }
  void close(std::int32_t partition, Offset log_start, Offset log_end);

  // `explain` is asked about each acknowledged write with an offset that is missing. Others
  // than our clients have written to the partitions in `shared`.
  using Explain = std::function<Absence(const LedgerWrite&, bool is_cleaned)>;
  [[nodiscard]] AuditFindings findings(const Explain& explain,
                                       const std::set<std::int32_t>& shared = {}) const;

 private:
  enum class Presence : std::uint8_t { kAbsent, kUncommitted, kCommitted };
  struct Span {
    Offset start, end;
  };
  struct Reach {  // Of the indexes of one run's records in one log.
    std::int64_t lowest, highest;
  };
  struct Log {
    bool closed = false;
    Span bounds{};
    std::vector<Span> held;  // The offsets that have a record: compaction leaves holes.
    std::int64_t records = 0;
    std::map<std::int64_t, Reach> runs;
  };

  // Of one partition, while its writes are judged.
  struct Cleaned {
    std::int64_t with_offset = 0;    // How many of the cleaned offsets are known to have been ours.
    std::vector<RecordId> unplaced;  // Writes with acks=0 that may have had one of the others.
  };

  [[nodiscard]] static bool may_be_removed(const Log& log, const RecordId& id,
                                           const LedgerWrite& write);
  // False if it is acknowledged and missing from a log that was read, and so is still to be judged.
  [[nodiscard]] bool judge(AuditFindings& findings, const RecordId& id, const LedgerWrite& write,
                           Presence presence) const;

  const Ledger& ledger_;
  std::map<std::int64_t, std::vector<Presence>> presence_;    // By run, then by index.
  std::map<std::int64_t, std::vector<Numbering>> numbering_;  // Of the last copy, likewise.
  std::set<RecordId> repeated_;                               // Stored twice under one numbering.
  std::map<std::int32_t, Log> logs_;
  AuditFindings seen_;  // What shows while the records go by.
};

}  // namespace brokerlab::lab
