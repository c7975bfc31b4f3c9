// A log's producer states on disk. A snapshot holds the states as of the offset in its name, so a
// restart or a truncation need not read the batches before it.
//
// The index of aborted transactions is saved before each snapshot. So the file has every marker
// below a snapshot's offset, and the later ones are found again with the producer states.
#include "brokerd/log/log.h"

namespace brokerlab {
namespace {

constexpr std::string_view kSnapshotSuffix = ".snapshot";
constexpr const char* kAbortedIndexFile = "/aborted-transactions";

}  // namespace

std::string Log::snapshot_path(Offset offset) const {
  return folder_ + '/' + offset_file_name(offset, kSnapshotSuffix);
}

void Log::find_snapshots(const std::vector<std::string>& file_names) {
  for (const std::string& name : file_names) {
    if (const auto offset = parse_offset_file_name(name, kSnapshotSuffix))
      snapshots_.insert(*offset);
  }
}

void Log::save_aborted() {
  if (auto text = aborted_.take_changed_text())
    platform_.disk.replace_later(folder_ + kAbortedIndexFile, std::move(*text));
}

// A log in which nothing was ever aborted has no such file.
void Log::load_aborted() {
  const std::string path = folder_ + kAbortedIndexFile;
  const auto text = platform_.disk.read_file(path);
  if (!text) return;
  if (auto saved = AbortedIndex::parse(*text)) {
    aborted_ = std::move(*saved);
    return;
  }
  platform_.journal.warn(path + " is damaged, and is rebuilt.");
  // Without its snapshots, the whole log is read again.
  for (const Offset offset : std::exchange(snapshots_, {}))
    platform_.disk.remove(snapshot_path(offset));
  aborted_.mark_changed();
}

void Log::save_snapshot() {
  save_aborted();
  if (end() == start_ || !snapshots_.insert(end()).second) return;
  platform_.disk.replace_later(snapshot_path(end()), producers_.format());
}

// One for each segment is kept, and the latest. But one from before the first segment misses the
// batches between, and would make a leader refuse that producer's next sequence number for ever.
void Log::drop_useless_snapshots() {
  std::vector<Offset> useless;
  const auto past_end = snapshots_.upper_bound(end());
  for (auto at = snapshots_.begin(); at != snapshots_.end(); ++at) {
    const bool is_latest = std::next(at) == past_end && *at >= segments_.begin()->first;
    if (!segments_.contains(*at) && !is_latest) useless.push_back(*at);
  }
  // One that was written after its removal would describe batches that are gone.
  if (past_end != snapshots_.end()) platform_.disk.finish_background_work();
  for (const Offset offset : useless) {
    snapshots_.erase(offset);
    platform_.disk.remove(snapshot_path(offset));
  }
}

void Log::rebuild_producers() {
  drop_useless_snapshots();
  producers_ = {};
  Offset from = segments_.begin()->first;
  for (auto at = snapshots_.rbegin(); at != snapshots_.rend(); ++at) {
    auto saved = ProducerStates::parse(platform_.disk.read_file(snapshot_path(*at)).value_or(""));
    if (!saved) continue;
    producers_ = std::move(*saved);
    from = *at;
    break;
  }
  aborted_.remove_markers_in(from, Offset{INT64_MAX});
  for (auto at = segment_from(from); at != segments_.end(); ++at) {
    if (at->second.end() <= from) continue;
    checked(at->second).for_each_header(from, [&](const BatchHeader& header) {
      if (!header.is_control() || !header.is_transactional()) return producers_.note(header);
      const Bytes marker = read(header.base_offset, header.end_offset(), header.size, true);
      if (std::ssize(marker) == header.size) note_producer(header, marker.view());
      producers_.note_high_watermark(high_watermark_);
    });
  }
  aborted_.remove_markers_in(Offset{0}, segments_.begin()->first);
}

void Log::note_producer(const BatchHeader& header, std::string_view batch) {
  const std::optional<Marker> marker = parse_marker(header, batch);
  if (!marker) return producers_.note(header);
  if (const auto aborted = producers_.note_marker(header, *marker)) aborted_.add(*aborted);
}

}  // namespace brokerlab
