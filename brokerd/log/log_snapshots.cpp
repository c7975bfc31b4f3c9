// A log's producer states on disk. A snapshot holds the states as of the offset in its name, so a
// restart or a truncation need not read the batches before it.
#include "brokerd/log/log.h"

namespace brokerlab {
namespace {

constexpr std::string_view kSnapshotSuffix = ".snapshot";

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

void Log::save_snapshot() {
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
  for (auto at = segment_from(from); at != segments_.end(); ++at) {
    if (at->second.end() <= from) continue;
    checked(at->second).for_each_header(from, [&](const auto& header) { producers_.note(header); });
  }
}

}  // namespace brokerlab
