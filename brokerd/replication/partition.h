// This broker's replica of one partition: its log, its role, and the rules of leadership.h put to
// work. The role comes only from the controller. A leader that has been replaced and not told goes
// on leading.
#pragma once
#include <optional>

#include "brokerd/log/log.h"
#include "brokerd/metadata/broker_context.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/replication/isr_proposer.h"
#include "brokerd/replication/leadership.h"
#include "brokerd/replication/purgatory.h"
#include "brokerd/replication/throttle.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/leader_and_isr.h"

namespace brokerlab {

class Partition {
 public:
  using State = wire::LeaderAndIsrRequest::Partition;

  // What all of a broker's partitions share.
  struct Shared {
    BrokerContext& broker;
    IsrProposer& proposer;
    Purgatory& purgatory;
    IsrPolicy policy;  // Its minimum is not used: each topic has its own.
    Throttle leader_throttle;
    Throttle follower_throttle;
  };

  Partition(Log& log, Shared& shared) : log_(log), shared_(shared) {}

  void make_leader(const State& state);
  void make_follower(const State& state);

  // Whether to serve a request that believes in this leader epoch. -1 believes in any.
  [[nodiscard]] Error check_epoch(LeaderEpoch claimed) const;

  // These are for leaders only.
  BatchHeader append(const Bytes& admitted_batch);
  [[nodiscard]] bool is_under_min_isr() const;
  [[nodiscard]] bool has_follower(BrokerId id);
  [[nodiscard]] bool is_throttled_for(BrokerId follower) const;
  void note_sent_to_follower(std::int64_t bytes);
  void note_follower_fetch(BrokerId id, Offset fetch_offset, Offset follower_start);
  void drop_late_followers();
  void on_isr_answer(const IsrProposal& proposal, const IsrProposer::Answer& answer);
  // How an acks=all write that ends at `end` has turned out, or nothing if it must wait.
  [[nodiscard]] std::optional<Error> acks_all_outcome(Offset end) const;

  // These are for followers only. `lag` is as of the last fetch, if there was one.
  [[nodiscard]] Instant throttled_until(std::optional<std::int64_t> lag) const;
  void note_copied(std::int64_t bytes);

  [[nodiscard]] const TopicPartition& id() const { return log_.id(); }
  [[nodiscard]] Log& log() const { return log_; }
  [[nodiscard]] bool is_leader() const { return leadership_.has_value(); }
  [[nodiscard]] const std::optional<Leadership>& leadership() const { return leadership_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] BrokerId leader() const { return state_.leader; }
  [[nodiscard]] LeaderEpoch leader_epoch() const { return state_.leader_epoch; }
  [[nodiscard]] EventId role_event() const { return role_event_; }
  [[nodiscard]] IsrPolicy policy() const;
  [[nodiscard]] ReplicaView view() const;
  void add_to(Metrics& metrics) const;

 private:
  void propose_isr(BrokerList isr, Event event);
  void advance_high_watermark();
  EventId record(Event event) const;

  Log& log_;
  Shared& shared_;
  State state_;  // The last word from the controller. A leader's ISR moves on in leadership_.
  EventId role_event_ = EventId::kNone;
  std::optional<Leadership> leadership_;
};

}  // namespace brokerlab
