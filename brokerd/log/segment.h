// One piece of a log: a file of record batches, back to back, named for its first offset. Two
// sparse indexes say roughly where an offset or a time lies; the rest of the way is walked.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/log/leader_epoch_cache.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/log/sparse_index.h"

namespace brokerlab {

// "00000000000000000042" + suffix, and back.
[[nodiscard]] std::string offset_file_name(Offset offset, std::string_view suffix);
[[nodiscard]] std::optional<Offset> parse_offset_file_name(std::string_view name,
                                                           std::string_view suffix);

class Segment {
 public:
  using BatchVisitor = std::function<void(const BatchHeader&)>;
  // Whether to believe the offset and the epoch of a batch that no other follows in its file.
  using Witness = std::function<bool(const BatchHeader& last, bool skips_offsets)>;

  Segment(Disk& disk, const std::string& folder, Offset base, std::int64_t index_interval_bytes);

  // Opens files that were closed cleanly. False if it finds that they were not.
  [[nodiscard]] bool load();
  // Reads all that load() did not check. If a file is damaged, it returns which one and where.
  [[nodiscard]] std::optional<std::string> find_damage(const LeaderEpochCache& epochs);
  // Checks every batch, rebuilds the indexes, and cuts the file at the first batch that is torn or
  // damaged. Returns how many bytes that cost.
  std::int64_t recover(LeaderEpoch epoch_before, const Witness& witness, const BatchVisitor& visit);
  void write_indexes();

  void append(const BatchHeader& header, std::string_view batch);
  // Removes the batch that holds `offset`, and all after it.
  void truncate_to(Offset offset);
  void sync() { file_->sync(); }

  // Where the first batch that ends after `offset` begins. The size, if there is none.
  [[nodiscard]] std::int64_t position_of(Offset offset);
  // Whole batches in [from, to), up to `bytes_max`. With `at_least_one`, a first batch that is
  // larger still comes, or its reader could never get past it.
  [[nodiscard]] Bytes read(std::int64_t from, std::int64_t to, std::int64_t bytes_max,
                           bool at_least_one);
  // The first batch at or after `from` with a record of this time or later.
  [[nodiscard]] Bytes find_time(std::int64_t timestamp, Offset from);
  [[nodiscard]] std::optional<BatchHeader> header_from(Offset offset);  // As position_of().
  void for_each_header(Offset from, const BatchVisitor& visit);

  [[nodiscard]] Offset base() const { return base_; }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t file_size() const { return file_->size(); }  // Known before load().
  [[nodiscard]] std::int64_t max_timestamp() const { return newest_.key; }
  [[nodiscard]] std::int64_t first_timestamp() const { return first_timestamp_; }  // Of a batch.
  [[nodiscard]] std::vector<std::string> paths() const;

 private:
  // Visits headers from `position` on, for as long as `go_on` says. Returns where it stopped.
  std::int64_t walk(std::int64_t position, const std::function<bool(const BatchHeader&)>& go_on);
  // The same from the file's start, but it also stops at a batch that is not intact.
  std::int64_t walk_intact(const std::function<bool(const BatchHeader&)>& go_on);
  [[nodiscard]] bool can_follow(Offset end, const BatchHeader& header) const;
  [[nodiscard]] bool find_end();
  void note_batch(const BatchHeader& header);
  void index_batch(const BatchHeader& header);
  void index_newest_time();
  [[nodiscard]] std::int32_t relative(Offset offset) const;

  std::string path_;
  std::unique_ptr<File> file_;
  SparseIndex offsets_;  // A batch's last offset, and where the batch begins.
  SparseIndex times_;    // The newest timestamp so far, and the last offset of its batch.
  std::int64_t index_interval_bytes_;
  Offset base_;
  Offset end_;
  std::int64_t size_ = 0;
  std::int64_t unindexed_bytes_ = 0;
  std::int64_t first_timestamp_ = kNoTimestamp;
  SparseIndex::Entry newest_{kNoTimestamp, 0};
};

}  // namespace brokerlab
