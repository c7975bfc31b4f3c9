// One replica's records on disk: a row of segments, of which only the last grows.
//
//   start <= last stable offset <= high watermark <= end
//
// Below the high watermark records are committed, and consumers may read them. Below the last
// stable offset each transaction has also ended. Kafka: UnifiedLog.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>

#include "brokerd/base/lifetime.h"
#include "brokerd/config/settings.h"
#include "brokerd/log/leader_epoch_cache.h"
#include "brokerd/log/producer_states.h"
#include "brokerd/log/retention.h"
#include "brokerd/log/segment.h"
#include "brokerd/seam/platform.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

struct TimedOffset {
  std::int64_t timestamp = kNoTimestamp;
  Offset offset = kNoOffset;
};

class Log {
 public:
  // What the log folder's checkpoints say about this log.
  struct Checkpoints {
    bool clean_stop = false;
    Offset start{0};
    Offset recovery_point{0};
    Offset high_watermark{0};
    Offset compacted_to{0};
  };

  // Call create() or load() next.
  Log(TopicPartition id, const TopicConfig& config, Platform platform);
  void create();
  // Returns how many bytes were torn or damaged, and so cut off.
  std::int64_t load(const Checkpoints& checkpoints);
  // Blocks until all is on disk.
  void close();
  void flush();  // Blocks until the records would survive a power cut.
  // If the last flush is at least flush.ms ago.
  void flush_if_overdue();

  // Gives an admitted batch the next offsets and the leader's epoch. Returns its new header.
  BatchHeader append_as_leader(const Bytes& batch, LeaderEpoch epoch);
  // Keeps the leader's offsets and epochs. False if a batch is damaged or out of place.
  [[nodiscard]] bool append_as_follower(const Bytes& batches);
  // A new leader's epoch begins at the log's end, before anything is written in it.
  void begin_epoch(LeaderEpoch epoch);
  void stop_leading() { is_leader_ = false; }

  // Whole batches from the one that holds `from`, that end by `to`. They come from one segment.
  [[nodiscard]] Bytes read(Offset from, Offset to, std::int64_t bytes_max, bool at_least_one);
  [[nodiscard]] std::int64_t bytes_between(Offset from, Offset to);
  // The first record with this timestamp or a later one.
  [[nodiscard]] std::optional<TimedOffset> find_time(std::int64_t timestamp);
  [[nodiscard]] std::int64_t max_timestamp() const;

  // The log then ends at `offset`, or earlier if that is inside a batch.
  void truncate_to(Offset offset);
  void restart_at(Offset offset);  // Drops everything.
  // `rule` names the reason in the event: a setting, "DeleteRecords" or "leader".
  void raise_start(Offset offset, std::string_view rule);
  void delete_below(Offset offset);  // The same, but neither the journal nor the tap is told.
  void set_high_watermark(Offset offset);

  // For retention and compaction.
  [[nodiscard]] std::vector<SegmentSummary> summarize_segments() const;
  // Says whether the log still exists, and no record has left it since this call.
  [[nodiscard]] std::function<bool()> watch_old_records() const { return old_records_.witness(); }
  // The segments in [base, end) are replaced by one, whose files are renamed from `paths`.
  void replace_segments(Offset base, Offset end, const std::vector<std::string>& paths);
  // For an abort marker that has no batch of its transaction left before it.
  void forget_aborted(Offset marker) { aborted_.remove_markers_in(marker, after(marker)); }
  void save_aborted();
  [[nodiscard]] std::int64_t first_timestamp_from(Offset offset);  // Of the batch there.
  void set_compacted_to(Offset offset) { compacted_to_ = offset; }
  [[nodiscard]] Offset compacted_to() const { return std::max(compacted_to_, start_); }

  // Leaves a note of these offsets for the audit, one for each leader epoch among them.
  void tap(TapNote::Kind kind, Offset from, Offset to) const;
  [[nodiscard]] std::vector<EpochRange> epoch_ranges(Offset from, Offset to) const;

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] ProducerStates& producers() { return producers_; }
  [[nodiscard]] const AbortedIndex& aborted() const { return aborted_; }
  [[nodiscard]] const TopicPartition& id() const { return id_; }
  [[nodiscard]] const TopicConfig& config() const { return config_; }
  [[nodiscard]] Offset start() const { return start_; }
  [[nodiscard]] Offset last_stable_offset() const;
  [[nodiscard]] Offset high_watermark() const { return high_watermark_; }
  [[nodiscard]] Offset end() const { return segments_.rbegin()->second.end(); }
  [[nodiscard]] Offset recovery_point() const { return recovery_point_; }
  [[nodiscard]] const LeaderEpochCache& epochs() const { return epochs_; }
  [[nodiscard]] const std::optional<Uuid>& topic_id() const { return topic_id_; }
  void set_topic_id(const Uuid& id);

 private:
  using Segments = std::map<Offset, Segment>;

  std::int64_t load_segments(const Checkpoints& checkpoints, const LeaderEpochCache& saved);
  [[nodiscard]] bool load_on_trust(Segments::iterator at, const Checkpoints& checkpoints);
  std::int64_t recover_segment(Segments::iterator at, const Checkpoints& checkpoints,
                               const LeaderEpochCache& saved);
  [[nodiscard]] bool epochs_agree_with_batches(Offset start);
  // To come before any use of a segment's records. Damage fails the disk.
  Segment& checked(Segment& segment);
  void append(const BatchHeader& header, std::string_view batch);
  [[nodiscard]] bool is_too_old_for(const BatchHeader& header);
  void roll(Offset base);
  void flush_if_enough_records();
  void save_epochs();
  Segment& add_segment(Offset base);
  void remove_segments(Segments::iterator first, Segments::iterator last);
  [[nodiscard]] Segment& active() { return segments_.rbegin()->second; }
  [[nodiscard]] Segments::iterator segment_from(Offset offset);

  [[nodiscard]] std::string snapshot_path(Offset offset) const;
  void find_snapshots(const std::vector<std::string>& file_names);
  void save_snapshot();
  void drop_useless_snapshots();
  void load_aborted();
  void rebuild_producers();
  void note_producer(const BatchHeader& header, std::string_view batch);

  TopicPartition id_;
  std::string folder_;
  const TopicConfig& config_;
  Platform platform_;
  std::optional<Uuid> topic_id_;
  Segments segments_;           // By base offset. Never empty.
  std::set<Offset> unchecked_;  // Segments that were loaded without a check, and not read since.
  LeaderEpochCache epochs_;
  ProducerStates producers_;
  AbortedIndex aborted_;
  std::set<Offset> snapshots_;
  Offset start_{0};
  Offset high_watermark_{0};
  Offset recovery_point_{0};  // All below it would survive a power cut.
  Offset compacted_to_{0};
  bool is_leader_ = false;              // Only the tap is told.
  std::int64_t untimed_append_ms_ = 0;  // Used for the age of records with no timestamp.
  Instant flushed_at_;
  Lifetime old_records_;
  Lifetime pending_syncs_;
};

}  // namespace brokerlab
