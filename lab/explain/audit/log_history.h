// What a partition's log holds and has held, by leader epoch. Only one leader writes in an epoch,
// so a record is the one that was acknowledged if its offset has the epoch in which it was written.
// That can still be told after retention or compaction has deleted the offset. No I/O.
#pragma once
#include <optional>
#include <vector>

#include "brokerd/seam/client_book.h"
#include "brokerd/seam/tap.h"
#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

// What became of an acknowledged record that is not in the log.
enum class Absence : std::uint8_t { kLost, kRemoved, kUnexplained };

class LogHistory {
 public:
  // Offsets whose records had the same fate.
  struct Span {
    Offset from, to;
    // None if they are in the log, or were until they were removed on purpose.
    std::optional<Absence> absence;
    Instant writer_began;  // See the function of this name.
  };

  // The batches of the leader's log are added in the order of their offsets, and then it is closed.
  void add_batch(LeaderEpoch epoch, Offset from, Offset to);
  void close(BrokerId leader, Offset end);
  // All brokers' notes on this partition. Read them after the log, or a deletion may be missing.
  void add_note(const TapNote& note);

  // `is_cleaned` says that the log goes on beyond the write's offset, and has no record there.
  [[nodiscard]] Absence explain(const LedgerWrite& write, bool is_cleaned) const;
  // Whether all the records of that note are in the log, or were until they were deleted.
  [[nodiscard]] bool kept(const TapNote& acknowledged) const;
  // The leader epoch in which an acknowledged write was appended, if the notes tell.
  [[nodiscard]] std::optional<LeaderEpoch> epoch_of(const LedgerWrite& write) const;
  // What became of the records that had the offsets of this run, and were written in `epoch`.
  [[nodiscard]] std::vector<Span> follow(LeaderEpoch epoch, const ClientRun& run) const;
  // When the process that had written this offset by `time` made its first write in the epoch. It
  // tells apart two records with one offset and one epoch, as there can be after a power cut.
  [[nodiscard]] Instant writer_began(Offset offset, LeaderEpoch epoch, Instant time) const;

 private:
  struct Held {
    LeaderEpoch epoch;
    Offset from, to;
  };

  [[nodiscard]] const std::vector<TapNote>& notes_at(Offset offset) const;
  // The next offset at which the log or the notes may say something else.
  [[nodiscard]] Offset next_edge(Offset offset) const;
  [[nodiscard]] std::optional<Absence> absence_at(Offset offset, LeaderEpoch epoch,
                                                  const ClientRun& run) const;
  [[nodiscard]] std::optional<LeaderEpoch> epoch_at(Offset offset) const;
  [[nodiscard]] bool was_overwritten(Offset offset, LeaderEpoch epoch, Instant since,
                                     Instant until = Instant::max()) const;
  [[nodiscard]] bool was_deleted_by_leader(Offset offset, LeaderEpoch epoch, Instant since) const;

  BrokerId leader_ = kNoBroker;
  Offset end_{0};
  std::vector<TapNote> notes_;
  std::vector<Held> held_;
  // Writes come in the order of their offsets, so the last answer of `notes_at` mostly serves
  // again.
  mutable std::vector<TapNote> nearby_;
  mutable Offset nearby_from_{0}, nearby_to_{0};
};

}  // namespace brokerlab::lab
