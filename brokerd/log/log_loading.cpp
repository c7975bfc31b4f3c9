// Opening a log, and the small files beside its segments.
//
// After a crash nothing past the recovery point is trusted: each batch is checked, and the log is
// cut at the first bad one. It is never cut to the high watermark, whose checkpoint may be seconds
// old: that would throw away committed records. Kafka: LogLoader.
//
// Kafka never checks the other segments. Here each is checked before it is first read.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/log/log.h"

namespace brokerlab {
namespace {

constexpr const char* kEpochFile = "/leader-epoch-checkpoint";
constexpr const char* kTopicIdFile = "/partition.metadata";
constexpr std::string_view kTopicIdPreamble = "version: 0\ntopic_id: ";

// A segment begins where the one before it ends, unless its offsets would not have fitted the
// other's index.
bool leaves_hole(const Segment& segment, Offset next_base) {
  return segment.end() < next_base && next_base - segment.base() <= INT32_MAX / 2;
}

// Only the file knows of an epoch that began at a record which compaction has taken. If it were
// taken to begin later, a follower would keep its own uncommitted record at that offset.
void restore_epochs_in_gap(LeaderEpochCache& epochs, const LeaderEpochCache& saved, Offset from,
                           const BatchHeader& next) {
  if (from >= next.base_offset) return;
  const auto& entries = saved.entries();
  for (auto entry = std::ranges::lower_bound(entries, from, {}, &EpochStart::start);
       entry != entries.end() && entry->start < next.base_offset; ++entry) {
    if (entry->epoch > epochs.latest_epoch() && entry->epoch <= next.leader_epoch) {
      epochs.assign(entry->epoch, entry->start);
    }
  }
}

}  // namespace

void Log::create() {
  platform_.disk.make_folder(folder_);
  add_segment(Offset{0});
}

std::int64_t Log::load(const Checkpoints& checkpoints) {
  const std::string id_text = platform_.disk.read_file(folder_ + kTopicIdFile).value_or("");
  if (id_text.starts_with(kTopicIdPreamble)) {
    topic_id_ = parse_uuid(trim(std::string_view(id_text).substr(kTopicIdPreamble.size())));
  }
  const std::vector<std::string> file_names = platform_.disk.list(folder_);
  for (const std::string& name : file_names) {
    if (const auto base = parse_offset_file_name(name, ".log")) add_segment(*base);
  }
  if (segments_.empty()) add_segment(checkpoints.start);

  const std::string saved_epochs = platform_.disk.read_file(folder_ + kEpochFile).value_or("");
  const auto parsed_epochs = LeaderEpochCache::parse(saved_epochs);
  const LeaderEpochCache saved = parsed_epochs.value_or(LeaderEpochCache{});
  epochs_ = saved;
  std::int64_t bytes_cut = parsed_epochs ? load_segments(checkpoints, saved) : 0;
  // Without its epochs a log cannot be compared with another, so then all of it is read again.
  if (!parsed_epochs || !epochs_agree_with_batches(checkpoints.start)) {
    // The file then counts only in compaction's gaps, and only where the batches allow it.
    epochs_ = {};
    bytes_cut += load_segments({.compacted_to = checkpoints.compacted_to}, saved);
    if (!saved_epochs.empty()) {
      platform_.journal.warn(folder_ + kEpochFile + " is damaged or out of date, and is rebuilt.");
    }
  }
  if (checkpoints.clean_stop && bytes_cut == 0 && end() < checkpoints.recovery_point) {
    platform_.journal.warn(fmt::format("{} is cut short: it ends at offset {}, not {}.",
                                       active().paths().front(), end(),
                                       checkpoints.recovery_point));
  }

  start_ = std::clamp(checkpoints.start, segments_.begin()->first, end());
  recovery_point_ = std::clamp(checkpoints.recovery_point, start_, end());
  set_high_watermark(checkpoints.high_watermark);
  epochs_.truncate_from_end(end());
  epochs_.truncate_from_start(start_);
  if (!epochs_.entries().empty() && epochs_.format() != saved_epochs) save_epochs();
  compacted_to_ = std::min(checkpoints.compacted_to, active().base());
  untimed_append_ms_ = platform_.clock.unix_time_ms();
  find_snapshots(file_names);
  load_aborted();
  rebuild_producers();
  return bytes_cut;
}

std::int64_t Log::load_segments(const Checkpoints& checkpoints, const LeaderEpochCache& saved) {
  unchecked_.clear();
  bool trusted = true;
  for (auto at = segments_.begin(); at != segments_.end(); ++at) {
    // Compaction was stopped between merging segments and removing them.
    while (at != segments_.begin() && at->first < std::prev(at)->second.end() &&
           std::next(at) != segments_.end()) {
      const auto merged_away = at++;
      remove_segments(merged_away, at);
    }
    trusted = trusted && load_on_trust(at, checkpoints);
    if (trusted) continue;

    Segment& segment = at->second;
    const auto next = std::next(at);
    const bool is_last = next == segments_.end();
    std::int64_t bytes_cut = recover_segment(at, checkpoints, saved);
    // A segment may lose its tail at the edge of a batch, and the next one stay.
    const auto heir = segments_.lower_bound(std::max(segment.end(), after(segment.base())));
    const bool is_continued = heir != segments_.end() && !leaves_hole(segment, heir->first);
    if (bytes_cut > 0 || (!is_last && !is_continued)) {
      platform_.journal.warn(fmt::format(
          "{} is torn or damaged at byte {}{}. The log is cut there.", segment.paths().front(),
          segment.size(), is_last ? "" : ", or does not fit " + next->second.paths().front()));
      for (auto lost = next; lost != segments_.end(); ++lost) bytes_cut += lost->second.file_size();
      remove_segments(next, segments_.end());
      return bytes_cut;
    }
    if (!is_last) segment.write_indexes();
  }
  return 0;
}

bool Log::load_on_trust(Segments::iterator at, const Checkpoints& checkpoints) {
  Segment& segment = at->second;
  const auto next = std::next(at);
  // The last one says where the log ends, so its check cannot wait.
  if (next == segments_.end()) {
    return checkpoints.clean_stop && segment.load() &&
           segment.end() == checkpoints.recovery_point && !segment.find_damage(epochs_);
  }
  const bool was_synced = checkpoints.clean_stop || next->first <= checkpoints.recovery_point;
  if (!was_synced || !segment.load() || segment.end() != next->first) return false;
  unchecked_.insert(at->first);
  return true;
}

// `saved` is the epoch file, as it was before each segment's recovery cut `epochs_` back.
std::int64_t Log::recover_segment(Segments::iterator at, const Checkpoints& checkpoints,
                                  const LeaderEpochCache& saved) {
  const bool may_have_gaps = config_.compacts || checkpoints.compacted_to > Offset{0};
  const auto witness = [&](const BatchHeader& last, bool skips_offsets) {
    const Offset last_end = last.end_offset();
    const auto next = std::next(at);
    if (next != segments_.end()) {
      const auto heir = may_have_gaps ? segments_.find(last_end) : next;
      if (heir == segments_.end() || heir->first != last_end) {
        return !skips_offsets || (may_have_gaps && last_end < next->first);
      }
      const auto following = heir->second.header_from(last_end);
      return !following || following->leader_epoch >= last.leader_epoch;
    }
    if (skips_offsets && !may_have_gaps && last_end != checkpoints.recovery_point) return false;
    // After a clean stop, the epoch file knows of every epoch.
    return !checkpoints.clean_stop || saved.entries().empty() ||
           last.leader_epoch <= saved.entries().back().epoch ||
           last.base_offset <= saved.entries().back().start;
  };

  // Otherwise that file is written in the background, so the batches are more reliable.
  epochs_.truncate_from_end(at->first);
  // Either of these two may be what is damaged.
  const auto before =
      at == segments_.begin() ? std::nullopt : std::prev(at)->second.header_from(at->first + -1);
  const LeaderEpoch epoch_before = std::min(epochs_.latest_epoch().value_or(kNoLeaderEpoch),
                                            before ? before->leader_epoch : kNoLeaderEpoch);
  Offset gap_start = at->first;
  return at->second.recover(epoch_before, witness, [&](const BatchHeader& header) {
    restore_epochs_in_gap(epochs_, saved, std::exchange(gap_start, header.end_offset()), header);
    epochs_.assign(header.leader_epoch, header.base_offset);
  });
}

// The epoch file has no checksum, and a wrong digit would make a follower truncate at the wrong
// place. It is right if the batches on both sides of each of its entries say the same.
bool Log::epochs_agree_with_batches(Offset start) {
  start = std::max(start, segments_.begin()->first);
  std::vector<Offset> edges{start, end() + -1};
  for (const EpochStart& entry : epochs_.entries()) {
    edges.insert(edges.end(), {entry.start + -1, entry.start});
  }
  return std::ranges::all_of(edges, [&](Offset edge) {
    if (edge < start || edge >= end()) return true;
    const auto header = segment_from(edge)->second.header_from(edge);
    return header &&
           epochs_.epoch_at(std::max(edge, header->base_offset)) == header->leader_epoch &&
           epochs_.epoch_at(header->last_offset()) == header->leader_epoch;
  });
}

// The broker halts, so that a replica with an undamaged copy leads. Without its indexes the segment
// is not trusted again: the next start recovers it.
Segment& Log::checked(Segment& segment) {
  if (unchecked_.erase(segment.base()) == 0) return segment;
  if (const auto damage = segment.find_damage(epochs_)) {
    const std::vector<std::string> paths = segment.paths();
    for (std::size_t i = 1; i < paths.size(); ++i) platform_.disk.remove(paths[i]);
    platform_.disk.fail(*damage + ", and the next start will cut the log at any damaged batch");
  }
  return segment;
}

void Log::set_topic_id(const Uuid& id) {
  topic_id_ = id;
  platform_.disk.replace_later(folder_ + kTopicIdFile,
                               std::string(kTopicIdPreamble) + to_string(id));
}

void Log::save_epochs() { platform_.disk.replace_later(folder_ + kEpochFile, epochs_.format()); }

}  // namespace brokerlab
