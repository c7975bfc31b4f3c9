// Appending to a log, reading it and truncating it. log_loading.cpp opens it, and log_snapshots.cpp
// keeps its producer states.
#include "brokerd/log/log.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/replica.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

Event deletion_event(const TopicPartition& id, Offset from, Offset to, std::string_view rule) {
  return {.what = event::RecordsDeleted{.from = from, .to = to, .rule = std::string(rule)},
          .partition = id,
          .text = fmt::format("This replica of {} deletes its records below offset {}, {}.",
                              to_string(id), to,
                              rule == "leader" ? "because its leader has done so"
                                               : fmt::format("because of {}", rule))};
}

}  // namespace

Log::Log(TopicPartition id, const TopicConfig& config, Platform platform)
    : id_(std::move(id)),
      folder_(to_string(id_)),
      config_(config),
      platform_(platform),
      flushed_at_(platform.clock.now()) {}

BatchHeader Log::append_as_leader(const Bytes& batch, LeaderEpoch epoch) {
  stamp_batch(batch.data(), end(), epoch);
  const BatchHeader header = *parse_batch_header(batch.view());
  append(header, batch.view());
  flush_if_enough_records();
  return header;
}

bool Log::append_as_follower(const Bytes& batches) {
  std::string_view rest = batches.view();
  while (const auto header = parse_intact_batch(rest)) {
    if (header->last_offset_delta < 0) break;
    // A log that was restarted in the middle of a batch takes the whole batch.
    const bool fills_empty_log = start_ == end() && header->end_offset() > end();
    if (header->base_offset < end() && fills_empty_log) restart_at(header->base_offset);
    if (header->base_offset < end()) break;
    append(*header, rest.substr(0, header->size));
    rest.remove_prefix(header->size);
  }
  flush_if_enough_records();
  return rest.empty();
}

void Log::begin_epoch(LeaderEpoch epoch) {
  is_leader_ = true;
  platform_.tap.note_cut(topic_id_.value_or(Uuid{}), id_.index, end());
  if (epochs_.assign(epoch, end())) save_epochs();
}

void Log::append(const BatchHeader& header, std::string_view batch) {
  const bool is_full = active().size() > 0 && active().size() + header.size > config_.segment_bytes;
  const bool outgrows_index = header.last_offset() - active().base() > INT32_MAX;
  if (is_full || outgrows_index || is_too_old_for(header))
    roll(outgrows_index ? header.base_offset : end());
  if (epochs_.assign(header.leader_epoch, header.base_offset)) save_epochs();
  active().append(header, batch);
  note_producer(header, batch);
  if (header.max_timestamp < 0) untimed_append_ms_ = platform_.clock.unix_time_ms();
}

// A segment's age goes by its records' timestamps, and is looked at only when one more comes.
bool Log::is_too_old_for(const BatchHeader& header) {
  const std::int64_t first = active().first_timestamp();
  if (active().size() == 0 || first < 0 || header.max_timestamp <= first) return false;
  // Compaction never touches the active segment, so its longest lag also limits that segment's age.
  const std::int64_t age_max_ms =
      std::min(config_.segment_ms, config_.compacts ? config_.compaction_lag_max_ms : INT64_MAX);
  if (header.max_timestamp - first <= age_max_ms) return false;
  const Ages at_that_record{header.max_timestamp, platform_.clock.ages().time_off};
  return first < at_that_record.timestamp_at_age(age_max_ms);
}

std::int64_t Log::first_timestamp_from(Offset offset) {
  const auto header = segment_from(offset)->second.header_from(offset);
  return header ? header->max_timestamp : kNoTimestamp;
}

// By default this is the only time that Kafka syncs a running log. It relies on replicas instead.
void Log::roll(Offset base) {
  active().write_indexes();
  save_snapshot();
  std::vector<std::string> unsynced;
  for (auto at = segment_from(recovery_point_); at != segments_.end(); ++at) {
    for (const std::string& path : at->second.paths()) unsynced.push_back(path);
  }
  unsynced.push_back(folder_);
  platform_.disk.sync_later(std::move(unsynced), pending_syncs_.guard([this, synced_to = end()] {
    if (synced_to <= recovery_point_) return;
    recovery_point_ = synced_to;
    flushed_at_ = platform_.clock.now();
  }));
  add_segment(base);
}

void Log::flush() {
  if (recovery_point_ == end()) return;
  for (auto at = segment_from(recovery_point_); at != segments_.end(); ++at) at->second.sync();
  recovery_point_ = end();
  flushed_at_ = platform_.clock.now();
}

void Log::flush_if_enough_records() {
  if (end() - recovery_point_ >= config_.flush_messages) flush();
}

void Log::flush_if_overdue() {
  if (platform_.clock.now() - flushed_at_ >= config_.flush_interval) flush();
}

void Log::close() {
  active().write_indexes();
  save_snapshot();
  flush();
}

Bytes Log::read(Offset from, Offset to, std::int64_t bytes_max, bool at_least_one) {
  if (from >= to) return {};
  Segment& segment = checked(segment_from(from)->second);
  return segment.read(segment.position_of(from), segment.position_of(to), bytes_max, at_least_one);
}

std::int64_t Log::bytes_between(Offset from, Offset to) {
  if (from >= to) return 0;
  std::int64_t bytes = 0;
  for (auto at = segment_from(from); at != segments_.end() && at->first < to; ++at) {
    bytes += at->second.position_of(to) - at->second.position_of(from);
  }
  return bytes;
}

std::optional<TimedOffset> Log::find_time(std::int64_t timestamp) {
  for (auto& [base, segment] : segments_) {
    if (segment.max_timestamp() < timestamp) continue;
    Bytes batch = checked(segment).find_time(timestamp, start_);
    while (const auto header = parse_intact_batch(batch.view())) {
      RecordReader reader(*header, batch.view());
      while (const Record* record = reader.next()) {
        if (record->timestamp >= timestamp && record->offset >= start_) {
          return TimedOffset{record->timestamp, record->offset};
        }
      }
      batch = segment.find_time(timestamp, header->end_offset());
    }
  }
  return std::nullopt;
}

std::int64_t Log::max_timestamp() const {
  std::int64_t newest = kNoTimestamp;
  for (const auto& [base, segment] : segments_) newest = std::max(newest, segment.max_timestamp());
  return newest;
}

void Log::truncate_to(Offset offset) {
  if (offset < segments_.begin()->first) return restart_at(offset);
  if (offset < end()) {
    pending_syncs_.renew();  // They were for records that are about to go.
    remove_segments(segments_.upper_bound(offset), segments_.end());
    checked(active()).truncate_to(offset);
    start_ = std::min(start_, end());
    high_watermark_ = std::min(high_watermark_, end());
    recovery_point_ = std::min(recovery_point_, end());
    compacted_to_ = std::min(compacted_to_, active().base());
    old_records_.renew();
    // Otherwise a retry of a batch that is gone would be taken for a duplicate.
    rebuild_producers();
    platform_.tap.note_cut(topic_id_.value_or(Uuid{}), id_.index, end());
  }
  // Also when no record goes: an epoch that was led here but never written to must not stay.
  if (epochs_.truncate_from_end(end())) save_epochs();
}

void Log::restart_at(Offset offset) {
  pending_syncs_.renew();
  remove_segments(segments_.begin(), segments_.end());
  add_segment(offset);
  start_ = high_watermark_ = recovery_point_ = compacted_to_ = offset;
  rebuild_producers();
  epochs_ = {};
  save_epochs();
}

void Log::raise_start(Offset offset, std::string_view rule) {
  offset = std::min(offset, high_watermark_);
  if (offset <= start_) return;
  tap(TapNote::Kind::kDeleted, start_, offset);
  if (is_leader_) tap(TapNote::Kind::kDeletedByLeader, start_, offset);
  platform_.journal.record(deletion_event(id_, start_, offset, rule));
  delete_below(offset);
}

void Log::delete_below(Offset offset) {
  if (offset <= start_) return;
  if (offset == end() && active().size() > 0) roll(end());  // So that the last segment can go too.
  start_ = offset;
  recovery_point_ = std::max(recovery_point_, start_);
  remove_segments(segments_.begin(), segment_from(start_));
  drop_useless_snapshots();
  aborted_.remove_markers_in(Offset{0}, segments_.begin()->first);
  if (epochs_.truncate_from_start(start_)) save_epochs();
}

void Log::set_high_watermark(Offset offset) {
  high_watermark_ = std::clamp(offset, start_, end());
  producers_.note_high_watermark(high_watermark_);
}

// One open transaction holds it back for all readers, however much is committed after its start.
Offset Log::last_stable_offset() const {
  const Offset unstable = producers_.first_unstable_offset().value_or(high_watermark_);
  return std::min(std::max(unstable, start_), high_watermark_);
}

std::vector<SegmentSummary> Log::summarize_segments() const {
  std::vector<SegmentSummary> summaries;
  for (const auto& [base, segment] : segments_) {
    const std::int64_t newest = segment.max_timestamp();
    summaries.push_back(
        {base, segment.end(), segment.size(), newest < 0 ? untimed_append_ms_ : newest});
  }
  return summaries;
}

// The rename of the .log file is the moment of change. After a crash, missing indexes are rebuilt,
// and the segments that the new one overlaps are removed.
void Log::replace_segments(Offset base, Offset end, const std::vector<std::string>& paths) {
  std::vector<std::string> old_paths;
  for (auto at = segments_.find(base); at->first < end; at = segments_.erase(at)) {
    for (const std::string& path : at->second.paths()) old_paths.push_back(path);
  }
  Disk& disk = platform_.disk;
  for (std::size_t i = 1; i < paths.size(); ++i) disk.remove(old_paths[i]);
  for (std::size_t i = 0; i < paths.size(); ++i) disk.rename(paths[i], old_paths[i]);
  for (std::size_t i = paths.size(); i < old_paths.size(); ++i) disk.remove(old_paths[i]);
  Segment& merged = add_segment(base);
  if (!merged.load()) {
    merged.recover(
        kNoLeaderEpoch, [](auto... /*just written*/) { return true; },
        [](const BatchHeader& /*known already*/) {});
  }
  merged.sync();
  drop_useless_snapshots();
}

void Log::tap(TapNote::Kind kind, Offset from, Offset to) const {
  for (const EpochRange& range : epoch_ranges(from, to)) {
    platform_.tap.note({.subject = range.topic,
                        .partition = range.partition,
                        .epoch = range.epoch,
                        .from = range.from,
                        .to = range.to,
                        .kind = kind});
  }
}

std::vector<EpochRange> Log::epoch_ranges(Offset from, Offset to) const {
  std::vector<EpochRange> ranges;
  const std::vector<EpochStart>& epochs = epochs_.entries();
  auto next = std::ranges::upper_bound(epochs, from, {}, &EpochStart::start);
  for (; from < to; ++next) {
    const Offset epoch_end = next == epochs.end() ? to : std::min(next->start, to);
    if (next != epochs.begin() && from < epoch_end) {
      ranges.push_back({topic_id_.value_or(Uuid{}), id_.index, (next - 1)->epoch, from, epoch_end});
    }
    if (epoch_end == to) break;
    from = epoch_end;
  }
  return ranges;
}

std::int64_t Log::size() const {
  std::int64_t bytes = 0;
  for (const auto& [base, segment] : segments_) bytes += segment.size();
  return bytes;
}

Segment& Log::add_segment(Offset base) {
  return segments_.try_emplace(base, platform_.disk, folder_, base, config_.index_interval_bytes)
      .first->second;
}

void Log::remove_segments(Segments::iterator first, Segments::iterator last) {
  std::vector<std::string> paths;
  for (auto at = first; at != last; ++at) {
    unchecked_.erase(at->first);
    for (const std::string& path : at->second.paths()) paths.push_back(path);
  }
  // Removal begins with the oldest or the newest segment of the log, so that a crash halfway leaves
  // no hole in the log.
  if (last == segments_.end()) std::ranges::reverse(paths);
  if (first != last) old_records_.renew();
  segments_.erase(first, last);
  for (const std::string& path : paths) platform_.disk.remove(path);
}

// The first segment that has a record at or after `offset`, or else the last.
Log::Segments::iterator Log::segment_from(Offset offset) {
  auto at = segments_.upper_bound(offset);
  if (at != segments_.begin()) --at;
  while (at->second.end() <= offset && std::next(at) != segments_.end()) ++at;
  return at;
}

}  // namespace brokerlab
