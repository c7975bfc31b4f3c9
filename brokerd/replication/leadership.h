// The rules by which a leader keeps its in-sync replicas (ISR) and moves its high watermark.
//
// The promise: every member of the ISR holds every committed record, so the controller may elect
// any of them. A leader knows its followers only by their fetches, and may change the ISR only by
// asking the controller. Nothing here does I/O or reads a clock.
//
// Within one leader epoch, a follower changes in only these ways:
//
//   From      To        When                                        Holds back the high watermark
//   outside   joining   may_join_isr; the leader proposes it        yes, from now on
//   joining   member    the controller accepts                      yes
//   joining   outside   the controller says it is not eligible      only while it is caught up
//   member    leaving   followers_to_remove; the leader proposes    yes, still
//   leaving   outside   the controller accepts                      only while it is caught up
//   leaving   member    the controller finds an ineligible member   yes
#pragma once
#include <optional>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"

namespace brokerlab {

inline constexpr Instant kLongAgo{-std::chrono::hours{24 * 365 * 150}};

struct Follower {
  BrokerId id = kNoBroker;
  Offset log_end = kNoOffset;  // Its latest fetch offset. Unknown until it has fetched.
  Offset log_start = kNoOffset;
  Instant caught_up_at = kLongAgo;  // It holds all that the leader held at this moment.
  Instant fetched_at = kLongAgo;
  Offset leader_end_at_fetch = kNoOffset;
  // As its latest fetch named it. Only KRaft's fetches do, and only once the follower has
  // registered.
  std::optional<BrokerEpoch> broker_epoch;
};

struct Leadership {
  Offset epoch_start{0};  // The log end when this leader epoch began.
  BrokerList isr;         // It changes only when the controller has recorded the change.
  // The ISR that the leader has asked for. The controller may or may not have recorded it. While it
  // is set, the leader proposes nothing else.
  std::optional<BrokerList> proposed_isr;
  std::vector<Follower> followers;  // Every replica but the leader, in sync or not.

  [[nodiscard]] Follower* find(BrokerId id);
};

struct IsrPolicy {
  Duration lag_max{};                 // replica.lag.time.max.ms
  std::size_t min_isr = 1;            // min.insync.replicas, but no more than there are replicas.
  bool drop_idle_followers = false;   // As Kafka did until 2.0.
  bool commit_below_min_isr = false;  // As Kafka did until 3.6.
};

// For a new leader epoch. `previous` is set if this broker led the epoch before as well.
[[nodiscard]] Leadership begin_leadership(const std::optional<Leadership>& previous, BrokerId self,
                                          const BrokerList& replicas, const BrokerList& isr,
                                          Offset log_end, Instant now);

void note_fetch(Follower& follower, Offset fetch_offset, Offset leader_end, Instant now);

[[nodiscard]] bool is_caught_up(const Follower& follower, Offset leader_end, Instant now,
                                const IsrPolicy& policy);

[[nodiscard]] BrokerList followers_to_remove(const Leadership& leadership, Offset leader_end,
                                             Instant now, const IsrPolicy& policy);

[[nodiscard]] bool may_join_isr(const Leadership& leadership, const Follower& follower,
                                Offset high_watermark);

// For KRaft: the replica list has changed, and the leader epoch has not.
void change_replicas(Leadership& leadership, BrokerId self, const BrokerList& replicas);

// Everyone whom the controller might believe to be in sync.
[[nodiscard]] BrokerList maximal_isr(const Leadership& leadership);

// The offset that the high watermark may rise to, or nothing if it must stand still. `alive` are
// the followers that the metadata cache would let into the ISR.
[[nodiscard]] std::optional<Offset> committable_offset(const Leadership& leadership,
                                                       Offset leader_end, const BrokerList& alive,
                                                       Instant now, const IsrPolicy& policy);

}  // namespace brokerlab
