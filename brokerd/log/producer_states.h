// What a replica knows of each producer that has written to it. Followers learn the same from the
// batches that they copy, so it survives a change of leader. Kafka: ProducerStateManager.
//
// An idempotent producer numbers its batches. The replica remembers the last few numbers, so that a
// leader can tell a retry from a new batch. For a transactional producer it also remembers where
// the open transaction began. Only a marker ends that transaction: a replica has no timeout for it.
#pragma once
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/log/aborted_index.h"
#include "brokerd/log/markers.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

struct ProducerState {
  std::int16_t epoch = -1;
  std::vector<BatchHeader> batches;  // Oldest first, all of `epoch`. A marker is never among them.
  std::int64_t last_timestamp = kNoTimestamp;
  std::int32_t coordinator_epoch = -1;  // Of its last marker.
  std::optional<Offset> transaction_start;

  [[nodiscard]] std::int32_t last_sequence() const;  // -1 if it has written nothing in this epoch.
};

// A leader holds this while it asks the coordinator about a transaction. It expires when a marker
// of that producer is appended, because the answer may then be about a transaction that has ended.
using VerificationGuard = std::weak_ptr<const void>;

class ProducerStates {
 public:
  // A producer has at most this many requests on their way, so it never retries an older batch.
  static constexpr std::size_t kBatchesRemembered = 5;

  // The batch in the log of which this one is a retry.
  [[nodiscard]] std::optional<BatchHeader> find_duplicate(const BatchHeader& batch) const;
  [[nodiscard]] std::optional<Refusal> check_epoch(std::int64_t id, std::int16_t epoch) const;
  // For a batch that is no duplicate. It also checks the epoch.
  [[nodiscard]] std::optional<Refusal> check_sequence(const BatchHeader& batch) const;
  // In these two, `raises_epoch` says that the producer uses the newer protocol.
  [[nodiscard]] std::optional<Refusal> check_marker(const Marker& marker, bool raises_epoch) const;
  [[nodiscard]] VerificationGuard begin_verification(const BatchHeader& batch, bool raises_epoch,
                                                     std::int64_t unix_time_ms);

  void note(const BatchHeader& appended);  // Not for a marker.
  // Returns the transaction that it aborts, if it aborts one.
  std::optional<AbortedTransaction> note_marker(const BatchHeader& appended, const Marker& marker);
  void note_high_watermark(Offset offset);

  // Where the oldest transaction begins that is open, or whose marker is not yet committed.
  [[nodiscard]] std::optional<Offset> first_unstable_offset() const;
  [[nodiscard]] const ProducerState* find(std::int64_t id) const;
  [[nodiscard]] const std::map<std::int64_t, ProducerState>& all() const { return producers_; }
  [[nodiscard]] const std::map<Offset, std::int64_t>& open_transactions() const { return open_; }
  [[nodiscard]] bool is_latest_of_its_producer(const BatchHeader& batch) const;
  // Returns how many. A producer with an open transaction is never forgotten.
  std::int64_t forget_silent_since(std::int64_t unix_time_ms);

  // Kafka's .snapshot file. It keeps only the last batch of each producer.
  [[nodiscard]] std::string format() const;
  [[nodiscard]] static std::optional<ProducerStates> parse(std::string_view snapshot);

 private:
  struct Ended {
    Offset first_offset;
    Offset marker_offset;
  };
  struct Verification {
    std::int16_t epoch;
    std::int32_t lowest_sequence;
    bool raises_epoch;
    std::int64_t began_at_ms;
  };

  ProducerState& state_after(const BatchHeader& appended);

  std::map<std::int64_t, ProducerState> producers_;
  std::map<Offset, std::int64_t> open_;  // Each `transaction_start`, and whose it is.
  std::deque<Ended> unreplicated_;       // In the order of their markers.
  std::map<std::int64_t, std::shared_ptr<Verification>> verifications_;  // These are not stored.
};

}  // namespace brokerlab
