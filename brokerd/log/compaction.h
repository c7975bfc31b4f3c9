// One round of compaction on one log: of the records with the same key, only the latest is kept.
// Offsets do not change, so a compacted log has gaps. Every replica compacts by itself.
//
// It first maps each key in the not yet compacted part to its latest offset, and then copies the
// log without the outdated records, merging small segments. Both go in small steps, between which
// the broker serves. The active segment and all from the last stable offset on stay as they are.
//
// The records of an aborted transaction are removed, and make no other record outdated. A marker
// stays while any batch of its transaction does, and is then treated like a tombstone.
// Kafka: LogCleaner.
#pragma once
#include <optional>
#include <string>
#include <unordered_map>

#include "brokerd/log/log.h"
#include "brokerd/log/records.h"

namespace brokerlab {

class Compaction {
 public:
  // When the keys take this much memory, the rest of the log is left for the next round.
  static constexpr std::size_t kKeyBytesMax = std::size_t{64} << 20;

  // How far a round would get, or nothing if too little has been written since the last.
  [[nodiscard]] static std::optional<Offset> worthwhile_end(Log& log, Ages ages);

  // `done` may destroy this. If the log is truncated or deleted meanwhile, the round just ends.
  Compaction(Log& log, Offset end, Platform platform, std::function<void()> done);
  ~Compaction();

 private:
  using BatchVisitor = std::function<void(const BatchHeader&, std::string_view batch)>;

  void finish();
  void go_on_with(void (Compaction::*step)());
  void map_keys();
  void begin_group();
  void copy_batches();
  void swap_in_copy();
  [[nodiscard]] bool for_next_batches(Offset limit, const BatchVisitor& visit);
  [[nodiscard]] Bytes without_outdated(BatchHeader header, std::string_view batch);
  [[nodiscard]] bool is_outdated(const BatchHeader& header, const Record& record) const;
  [[nodiscard]] bool is_aborted(const BatchHeader& header) const;
  [[nodiscard]] bool is_past_horizon(const BatchHeader& header) const;

  Log& log_;
  Platform platform_;
  std::function<void()> done_;
  std::function<bool()> is_log_unchanged_;
  std::int64_t began_at_ms_;
  std::int64_t horizon_passed_ms_;  // A tombstone goes if its delete horizon is no later.
  std::int64_t outdated_ = 0;       // How many records `copy_` leaves out.
  Offset end_;
  Offset position_;
  std::unordered_map<std::string, Offset> latest_;
  // The first offset of each aborted transaction, by its producer and its marker's offset.
  std::map<std::pair<std::int64_t, Offset>, Offset> aborted_;
  std::set<std::int64_t>
      unended_;  // The producers of which a batch was met since their last marker.
  std::size_t key_bytes_ = 0;
  Offset group_end_{0};  // Of the segments being merged into `copy_`.
  std::optional<Segment> copy_;
  Timer next_step_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
