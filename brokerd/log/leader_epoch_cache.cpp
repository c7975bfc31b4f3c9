#include "brokerd/log/leader_epoch_cache.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/log/checkpoint.h"

namespace brokerlab {

bool LeaderEpochCache::assign(LeaderEpoch epoch, Offset start) {
  if (latest_epoch() == epoch && entries_.back().start <= start) return false;
  // An epoch in which nothing was written is replaced by the one that starts at the same offset.
  while (!entries_.empty() && (entries_.back().epoch >= epoch || entries_.back().start >= start)) {
    entries_.pop_back();
  }
  entries_.push_back({epoch, start});
  return true;
}

bool LeaderEpochCache::truncate_from_end(Offset log_end) {
  return std::erase_if(entries_, [&](const auto& entry) { return entry.start >= log_end; }) > 0;
}

bool LeaderEpochCache::truncate_from_start(Offset log_start) {
  if (entries_.empty() || entries_.front().start >= log_start) return false;
  const auto later = std::ranges::upper_bound(entries_, log_start, {}, &EpochStart::start);
  entries_.erase(entries_.begin(), later - 1);
  entries_.front().start = log_start;
  return true;
}

std::optional<LeaderEpoch> LeaderEpochCache::latest_epoch() const {
  if (entries_.empty()) return std::nullopt;
  return entries_.back().epoch;
}

std::optional<LeaderEpoch> LeaderEpochCache::epoch_at(Offset offset) const {
  const auto later = std::ranges::upper_bound(entries_, offset, {}, &EpochStart::start);
  if (later == entries_.begin()) return std::nullopt;
  return (later - 1)->epoch;
}

std::optional<EpochEnd> LeaderEpochCache::end_of(LeaderEpoch epoch, Offset log_end) const {
  if (epoch == kNoLeaderEpoch) return std::nullopt;
  if (epoch == latest_epoch()) return EpochEnd{epoch, log_end};
  const auto later = std::ranges::upper_bound(entries_, epoch, {}, &EpochStart::epoch);
  if (later == entries_.end()) return std::nullopt;
  return EpochEnd{later == entries_.begin() ? epoch : (later - 1)->epoch, later->start};
}

std::string LeaderEpochCache::format() const {
  std::vector<std::string> lines;
  lines.reserve(entries_.size());
  for (const auto& [epoch, start] : entries_) lines.push_back(fmt::format("{} {}", epoch, start));
  return format_checkpoint(lines);
}

std::optional<LeaderEpochCache> LeaderEpochCache::parse(std::string_view text) {
  const auto rows = parse_checkpoint(text, 2);
  if (!rows) return std::nullopt;
  LeaderEpochCache cache;
  for (const auto& row : *rows) {
    const auto epoch = parse_integer(row[0]);
    const auto start = parse_integer(row[1]);
    if (!epoch || !start || *epoch < 0 || *epoch > INT32_MAX || *start < 0) return std::nullopt;
    cache.assign(static_cast<LeaderEpoch>(*epoch), Offset{*start});
  }
  if (cache.entries_.size() != rows->size()) return std::nullopt;  // They did not rise.
  return cache;
}

}  // namespace brokerlab
