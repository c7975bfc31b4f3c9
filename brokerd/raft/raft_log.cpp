#include "brokerd/raft/raft_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "brokerd/wire/quorum.h"

namespace brokerlab::raft {
namespace {

// Only whole segments can be deleted, so several must fit in what is retained.
TopicConfig config_of_raft_log(const Options& options) {
  constexpr std::int64_t kSegmentBytesMin = 1024;
  return {.segment_bytes = std::min(options.segment_bytes,
                                    std::max(options.retention_bytes / 4, kSegmentBytesMin)),
          .index_interval_bytes = 4096,
          .flush_messages = INT64_MAX};
}

}  // namespace

std::string path_in_log_folder(std::string_view name) {
  return fmt::format("{}/{}", kLogFolder, name);
}

RaftLog::RaftLog(Platform platform, const Options& options)
    : platform_(platform),
      retention_bytes_(options.retention_bytes),
      config_(config_of_raft_log(options)),
      log_({wire::kMetadataTopic, 0}, config_, platform) {}

std::optional<std::string> RaftLog::open() {
  Disk& disk = platform_.disk;
  if (std::ranges::count(disk.list(""), kLogFolder) == 0) disk.make_folder(kLogFolder);
  snapshots_ = snapshots_among(disk.list(kLogFolder));
  log_.load({});  // With no checkpoints it checks every batch.
  if (!log_.topic_id()) log_.set_topic_id(wire::kMetadataTopicId);

  const Offset first = log_.start();
  if (first > Offset{0}) {
    if (snapshots_.empty() || snapshots_.back().end < first) {
      return fmt::format("{} begins at offset {}, and no snapshot has the records before that.",
                         kLogFolder, first);
    }
    remove_snapshots_below(first);
    start_ = {snapshots_.front().epoch, snapshots_.front().end};
  }
  if (snapshots_.empty()) return std::nullopt;

  // The node may have stopped between storing a fetched snapshot and dropping its old log.
  const SnapshotId newest = snapshots_.back();
  if (newest.end > end() ||
      (newest.end > first && log_.epochs().epoch_at(newest.end + -1) != newest.epoch)) {
    restart_at_newest_snapshot();
  } else {
    log_.set_high_watermark(newest.end);
    log_.delete_below(start());
  }
  return std::nullopt;
}

void RaftLog::append_as_leader(const Bytes& batch, Epoch epoch) {
  assert(epoch >= last().epoch);
  log_.append_as_leader(batch, epoch);
}

bool RaftLog::append_as_follower(const Bytes& batches, Epoch leader_epoch) {
  LogEnd before = last();
  for (std::string_view rest = batches.view(); !rest.empty();) {
    const auto header = parse_intact_batch(rest);
    if (!header || header->base_offset != before.end || header->last_offset_delta < 0 ||
        header->leader_epoch < before.epoch || header->leader_epoch > leader_epoch) {
      return false;
    }
    before = {header->leader_epoch, header->end_offset()};
    rest.remove_prefix(header->size);
  }
  return log_.append_as_follower(batches);
}

void RaftLog::truncate_to(Offset offset) {
  assert(offset >= high_watermark());
  log_.truncate_to(offset);
}

void RaftLog::raise_high_watermark(Offset offset) {
  log_.set_high_watermark(std::max(offset, high_watermark()));
}

void RaftLog::clear() {
  log_.restart_at(Offset{0});
  remove_snapshots_below(Offset{INT64_MAX});
  start_ = {};
}

Bytes RaftLog::read(Offset from, Offset to, std::int64_t bytes_max) {
  return log_.read(from, to, bytes_max, true);
}

void RaftLog::write_snapshot(const Snapshot& snapshot, std::int64_t last_record_ms) {
  assert(snapshot.end <= high_watermark());
  if (snapshot.end <= (snapshots_.empty() ? start() : snapshots_.back().end)) return;
  const SnapshotId id{snapshot.end, epoch_before(snapshot.end)};
  store_snapshot(
      id, encode_snapshot(id, snapshot.values, last_record_ms, platform_.clock.unix_time_ms()));
  trim();
}

void RaftLog::replace_with_snapshot(SnapshotId id, std::string file) {
  assert(id.end > high_watermark());
  store_snapshot(id, std::move(file));
  restart_at_newest_snapshot();
}

// The file must be safe before any record that it stands for is deleted.
void RaftLog::store_snapshot(SnapshotId id, std::string file) {
  platform_.disk.replace_later(path_in_log_folder(snapshot_file_name(id)), std::move(file));
  platform_.disk.finish_background_work();
  snapshots_.push_back(id);
}

void RaftLog::restart_at_newest_snapshot() {
  start_ = {snapshots_.back().epoch, snapshots_.back().end};
  log_.restart_at(start());
  remove_snapshots_below(start());
}

void RaftLog::remove_snapshots_below(Offset offset) {
  while (!snapshots_.empty() && snapshots_.front().end < offset) {
    platform_.disk.remove(path_in_log_folder(snapshot_file_name(snapshots_.front())));
    snapshots_.erase(snapshots_.begin());
  }
}

// Each round moves the log's start to the next snapshot. It never reaches the newest one, because a
// follower that is only a moment behind would then have to fetch that.
void RaftLog::trim() {
  const auto folder_bytes = [this] {
    std::int64_t bytes = log_.size();
    for (const SnapshotId id : snapshots_) bytes += open_snapshot(id)->size();
    return bytes;
  };
  while (snapshots_.size() > 1 && start() < snapshots_.end()[-2].end &&
         folder_bytes() > retention_bytes_) {
    const SnapshotId next = *std::ranges::upper_bound(snapshots_, start(), {}, &SnapshotId::end);
    start_ = {next.epoch, next.end};
    log_.delete_below(start());
    remove_snapshots_below(start());
  }
}

std::unique_ptr<File> RaftLog::open_snapshot(SnapshotId id) {
  if (std::ranges::count(snapshots_, id) == 0) return nullptr;
  return platform_.disk.open(path_in_log_folder(snapshot_file_name(id)));
}

std::optional<SnapshotId> RaftLog::newest_snapshot() const {
  if (snapshots_.empty()) return std::nullopt;
  return snapshots_.back();
}

LogShape RaftLog::shape() const {
  LogShape shape{.start = start_, .end = end(), .has_snapshot = !snapshots_.empty()};
  if (start() < end()) shape.epochs = log_.epochs().entries();
  return shape;
}

Epoch RaftLog::epoch_before(Offset offset) const {
  return offset <= start() ? start_.epoch
                           : log_.epochs().epoch_at(offset + -1).value_or(start_.epoch);
}

}  // namespace brokerlab::raft
