#include "brokerd/log/compaction.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/events/replica.h"

namespace brokerlab {
namespace {

constexpr std::int64_t kStepBytes = std::int64_t{256} << 10;
constexpr std::size_t kMapEntryBytes = 80;  // What a key costs beside its text.
// A start removes all folders that end so.
constexpr const char* kCopyFolder = "compaction-delete";

std::int64_t tombstone_lifetime_ms(const Log& log) {
  return std::min(log.config().tombstone_retention_ms, INT64_MAX / 2);
}

}  // namespace

std::optional<Offset> Compaction::worthwhile_end(Log& log, Ages ages) {
  const TopicConfig& config = log.config();
  if (!config.compacts) return std::nullopt;
  std::vector<SegmentSummary> sealed = log.summarize_segments();
  sealed.pop_back();
  Offset end = log.compacted_to();
  for (const SegmentSummary& segment : sealed) {
    const bool is_too_young =
        config.compaction_lag_min_ms > 0 &&
        segment.max_timestamp > ages.timestamp_at_age(config.compaction_lag_min_ms);
    if (segment.end > log.last_stable_offset() || is_too_young) break;
    end = std::max(end, segment.end);
  }
  const auto dirty = static_cast<double>(log.bytes_between(log.compacted_to(), end));
  const auto all = static_cast<double>(log.bytes_between(log.start(), end));
  const bool is_overdue = dirty > 0 && config.compaction_lag_max_ms != INT64_MAX &&
                          log.first_timestamp_from(log.compacted_to()) <
                              ages.timestamp_at_age(config.compaction_lag_max_ms);
  if (dirty <= config.dirty_ratio_min * all && !is_overdue) return std::nullopt;
  return end;
}

Compaction::Compaction(Log& log, Offset end, Platform platform, std::function<void()> done)
    : log_(log),
      platform_(platform),
      done_(std::move(done)),
      is_log_unchanged_(log.watch_old_records()),
      began_at_ms_(platform.clock.unix_time_ms()),
      horizon_passed_ms_(platform.clock.ages().timestamp_at_age(tombstone_lifetime_ms(log)) +
                         tombstone_lifetime_ms(log)),
      end_(end),
      position_(log.compacted_to()),
      next_step_(platform.clock) {
  for (const AbortedTransaction& each : log.aborted().overlapping(Offset{0}, end))
    aborted_[{each.producer_id, each.marker_offset}] = each.first_offset;
  go_on_with(&Compaction::map_keys);
}

Compaction::~Compaction() {
  copy_.reset();
  platform_.disk.remove(kCopyFolder);
}

void Compaction::go_on_with(void (Compaction::*step)()) {
  next_step_.start(Duration::zero(), [this, step] {
    is_log_unchanged_() && !platform_.disk.failure() ? (this->*step)() : finish();
  });
}

void Compaction::finish() { std::exchange(done_, nullptr)(); }

// False if a batch is damaged. Continuing to copy would hide the damage.
bool Compaction::for_next_batches(Offset limit, const BatchVisitor& visit) {
  const Bytes batches = log_.read(position_, limit, kStepBytes, true);
  std::string_view rest = batches.view();
  while (const auto header = parse_intact_batch(rest)) {
    visit(*header, rest.substr(0, header->size));
    position_ = header->end_offset();
    rest.remove_prefix(header->size);
  }
  if (!batches.empty() && rest.empty()) return true;
  platform_.journal.warn(to_string(log_.id()) + " has a damaged batch, and cannot be compacted.");
  return false;
}

void Compaction::map_keys() {
  const bool ok = for_next_batches(end_, [&](const BatchHeader& header, std::string_view batch) {
    if (header.is_control() || is_aborted(header)) return;
    RecordReader reader(header, batch);
    while (const Record* record = reader.next()) {
      if (record->key &&
          latest_.insert_or_assign(std::string(*record->key), record->offset).second) {
        key_bytes_ += record->key->size() + kMapEntryBytes;
      }
    }
  });
  if (!ok) return finish();
  if (position_ < end_ && key_bytes_ < kKeyBytesMax) return go_on_with(&Compaction::map_keys);
  end_ = position_;
  position_ = log_.summarize_segments().front().base;
  go_on_with(&Compaction::begin_group);
}

void Compaction::begin_group() {
  if (position_ >= end_) {
    log_.set_compacted_to(end_);
    return finish();
  }
  std::int64_t bytes = 0;
  for (const SegmentSummary& segment : log_.summarize_segments()) {
    if (segment.base < position_) continue;
    if (bytes == 0) position_ = segment.base;
    bytes += segment.size;
    const bool fits = bytes <= log_.config().segment_bytes && segment.end - position_ <= INT32_MAX;
    if (segment.base > position_ && (segment.base >= end_ || !fits)) break;
    group_end_ = segment.end;
  }
  platform_.disk.remove(kCopyFolder);
  platform_.disk.make_folder(kCopyFolder);
  copy_.emplace(platform_.disk, kCopyFolder, position_, log_.config().index_interval_bytes);
  go_on_with(&Compaction::copy_batches);
}

void Compaction::copy_batches() {
  const bool ok =
      for_next_batches(group_end_, [&](const BatchHeader& header, std::string_view batch) {
        const Bytes kept =
            header.base_offset < end_ ? without_outdated(header, batch) : Bytes::copy_of(batch);
        if (!kept.empty()) copy_->append(*parse_batch_header(kept.view()), kept.view());
      });
  if (!ok) return finish();
  if (position_ < group_end_) return go_on_with(&Compaction::copy_batches);
  copy_->write_indexes();
  // A consumer that is told of an aborted transaction skips its producer's records until it meets
  // the marker. So the entry must leave the disk before the marker does.
  log_.save_aborted();
  platform_.disk.sync_later(copy_->paths(),
                            lifetime_.guard([this] { go_on_with(&Compaction::swap_in_copy); }));
}

void Compaction::swap_in_copy() {
  const Offset base = copy_->base();
  const std::vector<std::string> paths = copy_->paths();
  copy_.reset();
  if (const std::int64_t count = std::exchange(outdated_, 0); count > 0) {
    log_.tap(TapNote::Kind::kDeleted, base, group_end_);
    platform_.journal.record(
        {.what = event::LogCompacted{.from = base, .to = group_end_, .records = count},
         .partition = log_.id(),
         .text = fmt::format("Compaction deletes {} below offset {} from this replica of {}.",
                             counted(count, "outdated record"), group_end_, to_string(log_.id()))});
  }
  log_.replace_segments(base, group_end_, paths);
  go_on_with(&Compaction::begin_group);
}

// Nothing, if the batch can go altogether.
Bytes Compaction::without_outdated(BatchHeader header, std::string_view batch) {
  if (header.is_control()) {
    if (unended_.erase(header.producer_id) > 0) return Bytes::copy_of(batch);
    log_.forget_aborted(header.base_offset);
  } else if (header.is_transactional()) {
    unended_.insert(header.producer_id);
  }
  std::vector<Record> kept;
  bool keeps_tombstone = false;
  RecordReader reader(header, batch);
  while (const Record* record = reader.next()) {
    if (is_outdated(header, *record)) {
      ++outdated_;
      continue;
    }
    kept.push_back(*record);
    keeps_tombstone = keeps_tombstone || !record->value || header.is_control();
  }
  if (keeps_tombstone && (header.attributes & BatchHeader::kDeleteHorizon) == 0) {
    // A slow consumer gets this long to see that the key was deleted.
    header.attributes |= BatchHeader::kDeleteHorizon;
    header.base_timestamp = began_at_ms_ + tombstone_lifetime_ms(log_);
  } else if (std::ssize(kept) == header.record_count && !kept.empty()) {
    return Bytes::copy_of(batch);
  }
  if (!kept.empty()) return build_batch(header, kept);
  // An empty batch still says where the segment ends, or what its producer's last number was.
  if (header.end_offset() < group_end_ && !log_.producers().is_latest_of_its_producer(header))
    return {};
  header.attributes &= ~BatchHeader::kCompressionMask;
  return build_batch(header, {});
}

bool Compaction::is_outdated(const BatchHeader& header, const Record& record) const {
  if (header.is_control()) return is_past_horizon(header);
  if (!record.key || is_aborted(header)) return true;
  const auto latest = latest_.find(std::string(*record.key));
  if (latest != latest_.end() && latest->second > record.offset) return true;
  return !record.value && is_past_horizon(header);
}

bool Compaction::is_aborted(const BatchHeader& header) const {
  if (!header.is_transactional()) return false;
  const auto next = aborted_.lower_bound({header.producer_id, header.base_offset});
  return next != aborted_.end() && next->first.first == header.producer_id &&
         next->second <= header.base_offset;
}

bool Compaction::is_past_horizon(const BatchHeader& header) const {
  const bool has_horizon = (header.attributes & BatchHeader::kDeleteHorizon) != 0;
  return has_horizon && header.base_timestamp <= horizon_passed_ms_;
}

}  // namespace brokerlab
