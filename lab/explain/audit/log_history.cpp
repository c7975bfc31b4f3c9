#include "lab/explain/audit/log_history.h"

#include <algorithm>

namespace brokerlab::lab {
namespace {

constexpr std::chrono::microseconds kLedgerTimeUnit{1};  // The ledger rounds its times down.

// The epoch of the best note that `fits`: one of `broker` if there is one, and the latest epoch.
std::optional<LeaderEpoch> best_epoch(const std::vector<TapNote>& notes, BrokerId broker,
                                      const auto& fits) {
  std::optional<std::pair<bool, LeaderEpoch>> best;
  for (const TapNote& note : notes) {
    const std::pair rank{note.broker == broker, note.epoch};
    if (fits(note) && (!best || *best < rank)) best = rank;
  }
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace

void LogHistory::add_batch(LeaderEpoch epoch, Offset from, Offset to) {
  if (held_.empty() || held_.back().epoch != epoch || held_.back().to < from) {
    held_.push_back({epoch, from, to});
  }
  held_.back().to = to;
}

void LogHistory::close(BrokerId leader, Offset end) {
  leader_ = leader;
  end_ = end;
}

void LogHistory::add_note(const TapNote& note) {
  notes_.push_back(note);
  nearby_to_ = nearby_from_;
}

Absence LogHistory::explain(const LedgerWrite& write, bool is_cleaned) const {
  const auto written_in = epoch_of(write);
  const Instant settled_at = write.settled_at + kLedgerTimeUnit;
  if (written_in && was_deleted_by_leader(write.offset, *written_in, settled_at)) {
    return Absence::kRemoved;
  }
  if (!is_cleaned) return Absence::kLost;
  const auto deleted_in = epoch_at(write.offset);
  if (!written_in || !deleted_in) return Absence::kUnexplained;
  const bool was_there =
      written_in == deleted_in && !was_overwritten(write.offset, *written_in, settled_at);
  return was_there ? Absence::kRemoved : Absence::kLost;
}

// A log loses records only from its end, so it is enough to check the last one.
bool LogHistory::kept(const TapNote& acknowledged) const {
  const Offset last = acknowledged.to + -1;
  if (was_deleted_by_leader(last, acknowledged.epoch, acknowledged.last)) return true;
  return epoch_at(last) == acknowledged.epoch &&
         !was_overwritten(last, acknowledged.epoch, acknowledged.last);
}

std::vector<LogHistory::Span> LogHistory::follow(LeaderEpoch epoch, const ClientRun& run) const {
  std::vector<Span> spans;
  for (Offset from = run.from; from < run.to; from = spans.back().to) {
    const Span next{from, std::min(next_edge(from), run.to), absence_at(from, epoch, run),
                    writer_began(from, epoch, run.last)};
    if (!spans.empty() && spans.back().absence == next.absence &&
        spans.back().writer_began == next.writer_began) {
      spans.back().to = next.to;
    } else {
      spans.push_back(next);
    }
  }
  return spans;
}

Instant LogHistory::writer_began(Offset offset, LeaderEpoch epoch, Instant time) const {
  Instant latest;
  for (const TapNote& note : notes_at(offset)) {
    if (note.kind == TapNote::Kind::kWritten && note.epoch == epoch && note.began <= time) {
      latest = std::max(latest, note.began);
    }
  }
  return latest;
}

Offset LogHistory::next_edge(Offset offset) const {
  (void)notes_at(offset);
  Offset edge = offset < end_ ? std::min(nearby_to_, end_) : nearby_to_;
  const auto held = std::ranges::upper_bound(held_, offset, {}, &Held::to);
  if (held != held_.end()) edge = std::min(edge, held->from > offset ? held->from : held->to);
  return edge;
}

std::optional<Absence> LogHistory::absence_at(Offset offset, LeaderEpoch epoch,
                                              const ClientRun& run) const {
  if (was_deleted_by_leader(offset, epoch, run.began)) return std::nullopt;
  if (offset >= end_ || was_overwritten(offset, epoch, run.last)) return Absence::kLost;
  const auto holder = epoch_at(offset);
  if (!holder) return Absence::kUnexplained;
  return holder == epoch ? std::nullopt : std::optional(Absence::kLost);
}

const std::vector<TapNote>& LogHistory::notes_at(Offset offset) const {
  if (nearby_from_ <= offset && offset < nearby_to_) return nearby_;
  nearby_.clear();
  nearby_from_ = Offset{INT64_MIN};
  nearby_to_ = Offset{INT64_MAX};
  for (const TapNote& note : notes_) {
    if (note.covers(offset)) nearby_.push_back(note);
    for (const Offset edge : {note.from, note.to}) {
      if (edge <= offset) nearby_from_ = std::max(nearby_from_, edge);
      if (edge > offset) nearby_to_ = std::min(nearby_to_, edge);
    }
  }
  return nearby_;
}

// A leader that was copied from another may never have had the offset. Another's note then serves.
std::optional<LeaderEpoch> LogHistory::epoch_at(Offset offset) const {
  if (offset >= end_) return std::nullopt;
  const auto held = std::ranges::upper_bound(held_, offset, {}, &Held::to);
  if (held != held_.end() && held->from <= offset) return held->epoch;
  return best_epoch(notes_at(offset), leader_,
                    [](const TapNote& note) { return note.kind == TapNote::Kind::kDeleted; });
}

// After a retry, the broker that acknowledged a write need not be the one that appended it.
std::optional<LeaderEpoch> LogHistory::epoch_of(const LedgerWrite& write) const {
  return best_epoch(notes_at(write.offset), BrokerId{write.broker}, [&](const TapNote& note) {
    return note.kind == TapNote::Kind::kWritten && note.last >= write.sent_at &&
           note.began <= write.settled_at + kLedgerTimeUnit;
  });
}

// A leader that comes back from a power cut or a wipe may use the same offsets in the same epoch.
bool LogHistory::was_overwritten(Offset offset, LeaderEpoch epoch, Instant since,
                                 Instant until) const {
  return std::ranges::any_of(notes_at(offset), [&](const TapNote& note) {
    return note.kind == TapNote::Kind::kWritten && note.epoch == epoch && note.began > since &&
           note.began <= until;
  });
}

// Whatever happens to the log later cannot lose a record that has already been deleted on purpose.
bool LogHistory::was_deleted_by_leader(Offset offset, LeaderEpoch epoch, Instant since) const {
  return std::ranges::any_of(notes_at(offset), [&](const TapNote& note) {
    return note.kind == TapNote::Kind::kDeletedByLeader && note.epoch == epoch &&
           note.last >= since && !was_overwritten(offset, epoch, since, note.last);
  });
}

}  // namespace brokerlab::lab
