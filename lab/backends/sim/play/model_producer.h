// Writes to each partition one batch at a time, and sends it again until its time is up.
#pragma once
#include <deque>

#include "brokerd/net/closing_order.h"
#include "lab/backends/sim/play/model_client.h"

namespace brokerlab::sim {

class ModelProducer {
 public:
  enum class TimeoutClock { kClient, kLab };

  struct Identity {
    std::int64_t id = kNoProducerId;
    std::int16_t epoch = 0;
  };

  ModelProducer(ClientRun& run, Duration timeout, TimeoutClock clock);
  ~ModelProducer();

  void write(std::vector<lab::NewRecord> records);
  // For a transactional producer, from its coordinator. No write may be pending.
  void take_identity(Identity identity);
  void give_up();  // Fails every write that is pending.

  [[nodiscard]] std::int64_t pending() const { return pending_; }
  [[nodiscard]] const lab::WritesByPartition& writes() const { return writes_; }
  // The longest that a write has waited, of those that are pending or have just been answered.
  [[nodiscard]] Duration recent_wait() const;
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  class PartitionWriter;

  void note_wait(Duration wait);

  [[nodiscard]] Instant now() const {
    return clock_ == TimeoutClock::kLab ? run_.lab_now() : run_.now();
  }

  ClientRun& run_;
  Duration timeout_;
  TimeoutClock clock_;
  std::optional<Identity> identity_;
  ClosingMap<std::int32_t, std::unique_ptr<PartitionWriter>> writers_;  // By partition.
  lab::WritesByPartition writes_;
  std::int64_t pending_ = 0;
  bool timed_out_ = false;
  Duration longest_wait_{};  // Among the answers since `longest_wait_at_`.
  Instant longest_wait_at_;
};

}  // namespace brokerlab::sim
