#include "lab/explain/audit/comparison.h"

#include <algorithm>
#include <deque>

#include "lab/explain/audit/log_files.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kValueBytesKept = 40;

using Cursors = std::deque<LogCursor>;

// Both stand at one offset. The whole batch is compared once, at its first record.
bool in_same_batch(const LogCursor& left, const LogCursor& right) {
  const bool at_first = left.record()->offset == left.header().base_offset;
  const std::size_t bytes = at_first ? std::string_view::npos : kBatchHeaderBytes;
  return left.batch().substr(0, bytes) == right.batch().substr(0, bytes);
}

std::optional<Offset> lowest_offset(const Cursors& cursors) {
  std::optional<Offset> lowest;
  for (const LogCursor& cursor : cursors) {
    const Record* const record = cursor.record();
    if (record != nullptr && (!lowest || record->offset < *lowest)) lowest = record->offset;
  }
  return lowest;
}

std::string shown_value(const LogCursor& cursor) {
  if (const auto marker = cursor.marker()) return marker->commit ? "<COMMIT>" : "<ABORT>";
  return std::string(cursor.record()->value.value_or("").substr(0, kValueBytesKept));
}

// What each log has at `offset`. Those that have it move on.
Stretch take_offset(Cursors& cursors, Offset offset) {
  Stretch stretch{offset, offset + 1, std::vector<std::optional<Stretch::Cell>>(cursors.size())};
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    const Record* const record = cursors[i].record();
    if (record == nullptr || record->offset != offset) continue;
    std::size_t twin = 0;
    while (twin < i && !(stretch.cells[twin] && in_same_batch(cursors[twin], cursors[i]))) ++twin;
    const std::string value = shown_value(cursors[i]);
    stretch.cells[i] = {cursors[i].header().leader_epoch, twin, value, value};
  }
  for (std::size_t i = 0; i < cursors.size(); ++i) {
    if (stretch.cells[i]) cursors[i].advance();
  }
  return stretch;
}

void extend_stretches(std::vector<Stretch>& stretches, Stretch next) {
  const auto alike = [](const auto& left, const auto& right) {
    if (!left || !right) return !left && !right;
    return left->epoch == right->epoch && left->same_as == right->same_as;
  };
  if (stretches.empty() || !std::ranges::equal(stretches.back().cells, next.cells, alike)) {
    stretches.push_back(std::move(next));
    return;
  }
  Stretch& last = stretches.back();
  last.end = next.end;
  for (std::size_t i = 0; i < next.cells.size(); ++i) {
    if (next.cells[i]) last.cells[i]->last_value = std::move(next.cells[i]->last_value);
  }
}

}  // namespace

bool Stretch::conflicts() const {
  std::size_t versions = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) versions += cells[i] && cells[i]->same_as == i;
  return versions > 1;
}

LogComparison compare_logs(const std::vector<std::string>& log_dirs,
                           const TopicPartition& partition) {
  Cursors cursors;
  for (const std::string& log_dir : log_dirs)
    cursors.emplace_back(log_dir, partition, LogCursor::Markers::kVisit);
  LogComparison comparison;
  std::vector<Stretch> singles;
  while (const auto offset = lowest_offset(cursors)) {
    Stretch stretch = take_offset(cursors, *offset);
    if (!comparison.divergence && stretch.conflicts()) comparison.divergence = offset;
    comparison.identical &= std::ranges::all_of(
        stretch.cells, [](const auto& cell) { return cell && cell->same_as == 0; });
    if (singles.size() <= kSingleOffsetsMax) singles.push_back(stretch);
    extend_stretches(comparison.stretches, std::move(stretch));
  }
  if (singles.size() <= kSingleOffsetsMax) comparison.stretches = std::move(singles);
  for (const LogCursor& cursor : cursors) {
    comparison.logs.push_back({cursor.start(), cursor.end(), cursor.torn_bytes()});
    comparison.identical &= cursor.torn_bytes() == 0 && cursor.end() == cursors.front().end();
  }
  return comparison;
}

}  // namespace brokerlab::lab
