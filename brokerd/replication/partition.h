// This broker's replica of one partition: its log and its role. It applies the rules of
// leadership.h. The role comes only from the controller, so a leader that has been replaced goes on
// leading until it is told.
//
//   From                          To         By
//   no role, follower or leader   leader     make_leader
//   no role, follower or leader   follower   make_follower
//
// Each change must be to a higher leader epoch. A replica has no role again only after a restart.
// With KRaft a follower may have no leader, and all else can change within one leader epoch.
#pragma once
#include <optional>

#include "brokerd/context/broker_context.h"
#include "brokerd/log/log.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/partition_state.h"
#include "brokerd/replication/isr_proposer.h"
#include "brokerd/replication/leadership.h"
#include "brokerd/replication/purgatory.h"
#include "brokerd/replication/throttle.h"
#include "brokerd/seam/trace_entry.h"
#include "brokerd/wire/fetch.h"

namespace brokerlab {

class Partition {
 public:
  // What all of a broker's partitions share.
  struct Shared {
    BrokerContext& broker;
    IsrProposer& proposer;
    Purgatory& purgatory;
    IsrPolicy policy;  // Its `min_isr` is not used, because each topic has its own.
    Throttle leader_throttle;
    Throttle follower_throttle;
  };

  Partition(Log& log, Shared& shared) : log_(log), shared_(shared) {}

  void make_leader(const PartitionState& state, EventId cause);
  void make_follower(const PartitionState& state, EventId cause);
  void keep_role(const PartitionState& state);  // Only for KRaft. The leader epoch is the same.

  // Whether to serve a request that names this leader epoch. A request with -1 is always served.
  [[nodiscard]] Error check_epoch(LeaderEpoch claimed) const;

  // These are for leaders only.
  BatchHeader append(const Bytes& admitted_batch);
  [[nodiscard]] bool is_under_min_isr() const;
  [[nodiscard]] bool has_follower(BrokerId id);
  [[nodiscard]] bool is_throttled_for(BrokerId follower) const;
  void note_sent_to_follower(std::int64_t bytes);
  void note_follower_fetch(BrokerId id, BrokerEpoch epoch, Offset fetch_offset,
                           Offset follower_start);
  void drop_late_followers();
  void on_isr_answer(const IsrProposal& proposal, const IsrProposer::Answer& answer);
  // How an acks=all write that ends at `end` has turned out, or nothing if it must wait.
  [[nodiscard]] std::optional<Error> acks_all_outcome(Offset end) const;

  // These are for followers only. `lag` is from the last fetch, if there has been one.
  [[nodiscard]] Instant throttled_until(std::optional<std::int64_t> lag) const;
  void note_copied(std::int64_t bytes);

  [[nodiscard]] const TopicPartition& id() const { return log_.id(); }
  [[nodiscard]] Log& log() const { return log_; }
  [[nodiscard]] bool is_leader() const { return leadership_.has_value(); }
  [[nodiscard]] const std::optional<Leadership>& leadership() const { return leadership_; }
  [[nodiscard]] const PartitionState& state() const { return state_; }
  [[nodiscard]] BrokerId leader() const { return state_.leader; }
  [[nodiscard]] LeaderEpoch leader_epoch() const { return state_.leader_epoch; }
  [[nodiscard]] EventId role_event() const { return role_event_; }
  [[nodiscard]] IsrPolicy policy() const;
  [[nodiscard]] ReplicaView view() const;
  void add_to(Metrics& metrics) const;

 private:
  [[nodiscard]] bool is_eligible(const Follower& follower) const;
  void take_isr(const BrokerList& isr);
  void propose_isr(BrokerList isr, Event event);
  void advance_high_watermark();
  EventId record(Event event) const;
  void trace(TraceEntry::Kind kind, Offset from, Offset to) const;

  Log& log_;
  Shared& shared_;
  // What the controller last said. Its leader epoch only rises. A leader's present ISR is not here,
  // but in `leadership_`.
  PartitionState state_;
  EventId role_event_ = EventId::kNone;
  std::optional<Leadership> leadership_;  // It is set exactly when `state_.leader` is this broker.
};

}  // namespace brokerlab
