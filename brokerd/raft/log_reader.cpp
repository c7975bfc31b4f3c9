#include "brokerd/raft/log_reader.h"

#include <algorithm>

#include "brokerd/log/segment.h"

namespace brokerlab::raft {
namespace {

constexpr std::int64_t kWholeFile = INT32_MAX;

std::vector<Offset> segment_bases(const LogFiles& files) {
  std::vector<Offset> bases;
  for (const std::string& name : files.names) {
    if (const auto base = parse_offset_file_name(name, ".log")) bases.push_back(*base);
  }
  std::ranges::sort(bases);
  return bases;
}

// Whether the log still has what the reader has read, and what follows it.
bool can_go_on(const LogFiles& files, const LogCursor& cursor, const std::vector<Offset>& bases) {
  if (cursor.segment.empty() || bases.empty() || bases.front() > cursor.end) return false;
  return std::ranges::count(files.names, cursor.segment) > 0 &&
         files.read(cursor.segment, cursor.position, kBatchHeaderBytes) == cursor.last_header;
}

// Adds the batches from `cursor.end` on. It stops at a hole, and at a batch that is being written.
void read_batches(const LogFiles& files, const std::vector<Offset>& bases, LogCursor& cursor,
                  std::vector<StoredBatch>& batches) {
  for (std::size_t i = 0; i < bases.size(); ++i) {
    if (i + 1 < bases.size() && bases[i + 1] <= cursor.end) continue;
    const std::string name = offset_file_name(bases[i], ".log");
    const std::int64_t from = name == cursor.segment ? cursor.position : 0;
    const std::string bytes = files.read(name, from, kWholeFile);
    std::string_view rest = bytes;
    while (const auto header = parse_batch_header(rest)) {
      const std::size_t at = bytes.size() - rest.size();
      if (header->base_offset < cursor.end && header->size <= std::ssize(rest)) {
        rest.remove_prefix(header->size);
        continue;
      }
      std::optional<StoredBatch> stored = take_batch(rest);
      if (!stored || stored->batch.base != cursor.end) return;
      cursor = {stored->batch.end, name, from + static_cast<std::int64_t>(at),
                bytes.substr(at, kBatchHeaderBytes)};
      batches.push_back(std::move(*stored));
    }
  }
}

}  // namespace

LogNews read_log(const LogFiles& files, LogCursor& cursor, bool wants_history) {
  const std::vector<Offset> bases = segment_bases(files);
  std::vector<SnapshotId> snapshots = snapshots_among(files.names);
  LogNews news;
  if (can_go_on(files, cursor, bases)) {
    read_batches(files, bases, cursor, news.batches);
    // Otherwise the node has fetched a snapshot, and is about to drop its old log.
    if (snapshots.empty() || snapshots.back().end <= cursor.end) return news;
  }

  news = {.starts_over = true};
  cursor = {};
  if (wants_history && !bases.empty()) {
    if (bases.front() == Offset{0}) snapshots.clear();
    while (snapshots.size() > 1 && snapshots.front().end < bases.front())
      snapshots.erase(snapshots.begin());
  } else {
    std::ranges::reverse(snapshots);
  }
  for (const SnapshotId id : snapshots) {
    news.snapshot = decode_snapshot(id, files.read(snapshot_file_name(id), 0, kWholeFile));
    if (news.snapshot) break;
  }
  if (news.snapshot) cursor.end = news.snapshot->end;
  read_batches(files, bases, cursor, news.batches);
  return news;
}

}  // namespace brokerlab::raft
