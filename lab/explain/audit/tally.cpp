#include "lab/explain/audit/tally.h"

#include <algorithm>
#include <iterator>

namespace brokerlab::lab {
namespace {

void count_absence(AuditFindings& findings, const RecordId& id, Absence absence) {
  if (absence == Absence::kRemoved) ++findings.counts.removed;
  if (absence == Absence::kUnexplained) ++findings.counts.unexplained;
  if (absence != Absence::kLost) return;
  ++findings.counts.lost;
  findings.lost.push_back(id);
}

}  // namespace

Tally::Tally(const Ledger& ledger) : ledger_(ledger) {
  for (const auto& [number, run] : ledger) {
    presence_[number].resize(run.writes.size());
    numbering_[number].resize(run.writes.size());
  }
}

void Tally::add(std::int32_t partition, Offset offset, bool committed, std::optional<RecordId> id,
                Numbering numbering) {
  Log& log = logs_[partition];
  if (log.held.empty() || log.held.back().end != offset) log.held.push_back({offset, offset});
  log.held.back().end = offset + 1;
  ++log.records;
  if (committed) ++seen_.counts.readable;

  // Not ours, or sent since the ledger was read.
  const auto run = id ? ledger_.find(id->run) : ledger_.end();
  if (run == ledger_.end() || id->index >= std::ssize(run->second.writes)) return;
  if (run->second.writes[id->index].partition != partition) return;

  Presence& presence = presence_[id->run][id->index];
  const Numbering before = std::exchange(numbering_[id->run][id->index], numbering);
  if (presence != Presence::kAbsent) {
    if (before == numbering) repeated_.insert(*id);
    ++seen_.counts.duplicated;
    seen_.duplicated.push_back(*id);
    return;
  }
  presence = committed ? Presence::kCommitted : Presence::kUncommitted;
  Reach& reach = log.runs.try_emplace(id->run, Reach{id->index, id->index}).first->second;
  if (id->index < reach.highest) {
    ++seen_.counts.reordered;
    seen_.reordered.push_back(*id);
  }
  reach = {std::min(reach.lowest, id->index), std::max(reach.highest, id->index)};
}

void Tally::close(std::int32_t partition, Offset log_start, Offset log_end) {
  logs_[partition].closed = true;
  logs_[partition].bounds = {log_start, log_end};
}

// A record is surely lost if its offset lies past the log's end, or now belongs to another record.
// An offset that the log has passed and nothing holds was cleaned away.
bool Tally::may_be_removed(const Log& log, const RecordId& id, const LedgerWrite& write) {
  if (write.offset == kNoOffset) {
    // With acks=0 we have no offset. Compaction may have taken any record, and retention only one
    // that was sent before all of its run that is left.
    if (log.records < log.bounds.end - log.bounds.start) return true;
    const auto reach = log.runs.find(id.run);
    return log.bounds.start > Offset{0} &&
           (reach == log.runs.end() || id.index < reach->second.lowest);
  }
  if (write.offset >= log.bounds.end) return false;
  const auto span = std::ranges::upper_bound(log.held, write.offset, {}, &Span::end);
  return span == log.held.end() || write.offset < span->start;
}

bool Tally::judge(AuditFindings& findings, const RecordId& id, const LedgerWrite& write,
                  Presence presence) const {
  AuditCounts& counts = findings.counts;
  ++counts.sent;
  if (write.fate == Fate::kPending) {
    ++counts.pending;
    return true;
  }
  if (write.fate == Fate::kFailed) {
    ++counts.failed;
    ++findings.failures[write.error];
    if (presence == Presence::kAbsent) return true;
    ++counts.unacked_present;
    findings.unacked_present.push_back(id);
    return true;
  }
  ++counts.acked;
  if (presence == Presence::kUncommitted) {
    ++counts.uncommitted;
    findings.uncommitted.push_back(id);
  }
  if (presence != Presence::kAbsent) return true;
  const auto log = logs_.find(write.partition);
  if (log != logs_.end() && log->second.closed) return false;
  ++counts.unavailable;
  return true;
}

AuditFindings Tally::findings(const Explain& explain, const std::set<std::int32_t>& shared) const {
  AuditFindings findings = seen_;
  std::map<std::int32_t, Cleaned> cleaned;
  for (const auto& [number, run] : ledger_) {
    const std::vector<Presence>& presence = presence_.at(number);
    for (RecordId id{number, 0}; id.index < std::ssize(run.writes); ++id.index) {
      const LedgerWrite& write = run.writes[id.index];
      if (judge(findings, id, write, presence[id.index])) continue;
      const bool is_cleaned = may_be_removed(logs_.at(write.partition), id, write);
      if (write.offset != kNoOffset) {
        const Absence absence = explain(write, is_cleaned);
        if (is_cleaned && absence == Absence::kRemoved) ++cleaned[write.partition].with_offset;
        count_absence(findings, id, absence);
      } else if (is_cleaned) {
        cleaned[write.partition].unplaced.push_back(id);
      } else {
        count_absence(findings, id, Absence::kLost);
      }
    }
  }
  // Writes with acks=0 can only be counted against the cleaned offsets that are left over.
  for (const auto& [partition, writes] : cleaned) {
    const Log& log = logs_.at(partition);
    const std::int64_t left_over = raw(log.bounds.end) - log.records - writes.with_offset;
    const bool adds_up = left_over == std::ssize(writes.unplaced) && !shared.contains(partition);
    const Absence absence = left_over <= 0 ? Absence::kLost
                            : adds_up      ? Absence::kRemoved
                                           : Absence::kUnexplained;
    for (const RecordId& id : writes.unplaced) count_absence(findings, id, absence);
  }
  std::ranges::sort(findings.lost);
  std::ranges::sort(findings.reordered);
  std::ranges::sort(findings.duplicated);
  const auto repeats = std::ranges::unique(findings.duplicated);
  findings.duplicated.erase(repeats.begin(), repeats.end());
  std::ranges::set_difference(findings.duplicated, repeated_,
                              std::back_inserter(findings.renumbered));
  return findings;
}

}  // namespace brokerlab::lab
