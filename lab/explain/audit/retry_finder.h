// Finds the duplicates of outside clients, whose records carry no id. No I/O.
//
// A client library that retries sends the same timestamp, key, value and headers. So a record that
// was acknowledged to nobody, and that comes again in a write that was acknowledged, is a
// duplicate. Any other repeat of a key and value may be a retry or may be meant, and nobody but the
// application can know which.
#pragma once
#include <map>
#include <unordered_map>
#include <vector>

#include "lab/explain/audit/outside_clients.h"

namespace brokerlab::lab {

class RetryFinder {
 public:
  explicit RetryFinder(const ClientNotes& notes);

  // Each partition's records are added in the order of their offsets. Ours are left out.
  void add(std::int32_t partition, const BatchHeader& batch, const Record& record);

  // It fills in all that `audit` says about duplicates. Each range has the offsets of acknowledged
  // copies, and its `first_written` is no later than the first, unanswered try.
  void report(const LogHistories& histories, OutsideAudit& audit);

 private:
  struct Answered {
    ClientRun run;
    const ClientSeries* series = nullptr;  // Null if it is unknown whose each offset was.
  };
  struct Unanswered {
    Offset batch;  // Its base offset.
    LeaderEpoch epoch;
    std::int64_t count = 0;  // Of equal records in that batch.
  };
  struct Retry {
    WriteRange range;
    Unanswered first_try;
  };
  using PartitionEpochKey = std::pair<std::int32_t, LeaderEpoch>;

  // The last run that begins at or before `offset`.
  [[nodiscard]] const Answered* run_up_to(PartitionEpochKey key, Offset offset) const;
  void claim_first_tries(const Answered& answer, std::size_t content, Offset offset);

  std::map<PartitionEpochKey, std::vector<Answered>> answered_;  // By offset, with no overlap.
  std::unordered_map<std::size_t, std::vector<Unanswered>> unanswered_;  // By a hash of all of it.
  std::size_t unanswered_count_ = 0;
  std::vector<std::size_t> values_;  // A hash of each record's key and value.
  bool has_skipped_records_ = false;
  std::vector<Retry> retries_;
};

}  // namespace brokerlab::lab
