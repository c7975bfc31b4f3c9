#include "brokerd/log/aborted_index.h"

#include <utility>

#include "brokerd/log/checked_list.h"

namespace brokerlab {
namespace {

constexpr std::int16_t kAbortedIndexVersion = 1;

}  // namespace

void AbortedIndex::add(const AbortedTransaction& aborted) {
  by_marker_[aborted.marker_offset] = aborted;
  has_changed_ = true;
}

void AbortedIndex::remove_markers_in(Offset from, Offset to) {
  for (auto at = by_marker_.lower_bound(from); at != by_marker_.end() && at->first < to;) {
    at = by_marker_.erase(at);
    has_changed_ = true;
  }
}

std::vector<AbortedTransaction> AbortedIndex::overlapping(Offset from, Offset to) const {
  std::vector<AbortedTransaction> found;
  for (auto at = by_marker_.lower_bound(from); at != by_marker_.end(); ++at) {
    if (at->second.first_offset < to) found.push_back(at->second);
    if (at->second.stable_offset >= to) break;
  }
  return found;
}

std::optional<std::string> AbortedIndex::take_changed_text() {
  if (!std::exchange(has_changed_, false)) return std::nullopt;
  std::vector<AbortedTransaction> entries;
  entries.reserve(by_marker_.size());
  for (const auto& [marker, aborted] : by_marker_) entries.push_back(aborted);
  return format_checked_list(kAbortedIndexVersion, entries);
}

std::optional<AbortedIndex> AbortedIndex::parse(std::string_view text) {
  const auto entries = parse_checked_list<AbortedTransaction>(kAbortedIndexVersion, text);
  if (!entries) return std::nullopt;
  AbortedIndex index;
  for (const AbortedTransaction& aborted : *entries)
    index.by_marker_[aborted.marker_offset] = aborted;
  return index;
}

}  // namespace brokerlab
