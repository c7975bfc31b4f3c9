// The audit's arithmetic for transactions: which records a reader with read_committed is given,
// and whether each transaction is in the logs whole or not at all. No I/O.
#pragma once
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/ledger.h"
#include "lab/explain/audit/transaction_index.h"

namespace brokerlab::lab {

// One of the lab's transactions, of which some records are committed and others never will be.
struct TornTransaction {
  std::string transactional_id;
  std::vector<RecordId> committed;
  std::vector<RecordId> missing;  // Lost or aborted.
};

struct SeenMarker {
  std::int32_t partition = 0;
  Offset offset{0};
  LeaderEpoch epoch = kNoLeaderEpoch;
  bool commit = false;
};

struct TransactionFindings {
  // The records of all clients. `open` includes those past the high watermark.
  std::int64_t committed = 0;
  std::int64_t aborted = 0;
  std::int64_t open = 0;
  // Records below the last stable offset that are not aborted, in a transaction or not.
  std::int64_t read_committed = 0;
  // Records that would be among them, but for an open transaction before them.
  std::int64_t held_back = 0;
  // A log does not say which records in two partitions belong to one transaction. For our own
  // clients the ledger does.
  bool has_outside_transactions = false;
  std::vector<TornTransaction> torn;
  std::vector<SeenMarker> latest_markers;  // Of each partition, for the page.

  [[nodiscard]] bool has_any() const { return committed + aborted + open > 0; }
};

class TransactionTally {
 public:
  explicit TransactionTally(const Ledger& ledger) : ledger_(ledger) {}

  // A partition is begun, and then its records and markers are added in the order of their offsets.
  void begin(Offset high_watermark, Offset last_stable_offset);
  void add(Offset offset, Ending ending, std::optional<RecordId> id);
  void add(const SeenMarker& marker);

  // `lost` is sorted.
  [[nodiscard]] TransactionFindings findings(const std::vector<RecordId>& lost) const;

 private:
  const Ledger& ledger_;
  Offset high_watermark_{0};
  Offset last_stable_offset_{0};
  std::map<std::int64_t, std::vector<Ending>> endings_;  // By run, then by index.
  std::map<std::int32_t, std::deque<SeenMarker>> markers_;
  TransactionFindings seen_;
};

}  // namespace brokerlab::lab
