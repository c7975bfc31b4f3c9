#include "lab/audit/tally.h"

#include <algorithm>
#include <iterator>

namespace brokerlab::lab {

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

// A lost record's offset lies past the log's end, or now belongs to another record. An offset that
// the log has passed and nothing holds was cleaned away.
bool Tally::was_removed(const Log& log, const RecordId& id, const Write& write) {
  if (write.offset == kNoOffset) {
    // With acks=0 we know only that it was sent before all of its run that is left.
    const auto reach = log.runs.find(id.run);
    return log.bounds.start > Offset{0} &&
           (reach == log.runs.end() || id.index < reach->second.lowest);
  }
  if (write.offset >= log.bounds.end) return false;
  const auto span = std::ranges::upper_bound(log.held, write.offset, {}, &Span::end);
  return span == log.held.end() || write.offset < span->start;
}

void Tally::judge(Findings& findings, const RecordId& id, const Write& write,
                  Presence presence) const {
  AuditCounts& counts = findings.counts;
  ++counts.sent;
  if (write.fate == Fate::kPending) {
    ++counts.pending;
    return;
  }
  if (write.fate == Fate::kFailed) {
    ++counts.failed;
    ++findings.failures[write.error];
    if (presence == Presence::kAbsent) return;
    ++counts.unacked_present;
    findings.unacked_present.push_back(id);
    return;
  }
  ++counts.acked;
  if (presence == Presence::kCommitted) return;
  const auto log = logs_.find(write.partition);
  if (presence == Presence::kUncommitted) {
    ++counts.uncommitted;
  } else if (log == logs_.end() || !log->second.closed) {
    ++counts.unavailable;
  } else if (was_removed(log->second, id, write)) {
    ++counts.removed;
  } else {
    ++counts.lost;
    findings.lost.push_back(id);
  }
}

Findings Tally::findings() const {
  Findings findings = seen_;
  for (const auto& [number, run] : ledger_) {
    const std::vector<Presence>& presence = presence_.at(number);
    for (std::int64_t index = 0; index < std::ssize(run.writes); ++index) {
      judge(findings, {number, index}, run.writes[index], presence[index]);
    }
  }
  std::ranges::sort(findings.reordered);
  std::ranges::sort(findings.duplicated);
  const auto repeats = std::ranges::unique(findings.duplicated);
  findings.duplicated.erase(repeats.begin(), repeats.end());
  std::ranges::set_difference(findings.duplicated, repeated_,
                              std::back_inserter(findings.renumbered));
  return findings;
}

}  // namespace brokerlab::lab
