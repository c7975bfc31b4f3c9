// The roles of a node in the quorum, and the only changes between them. Kafka: QuorumState.
//
//   From         To           When
//   unattached   prospective  Its election timeout ends.
//   follower     prospective  No fetch has succeeded for the fetch timeout, or the leader resigns.
//   prospective  candidate    A majority grants its pre-vote. Only this change starts an election.
//   prospective  follower     It does not get that majority, and knows a leader in this epoch.
//   prospective  unattached   It does not get that majority, and knows none.
//   candidate    leader       A majority grants its vote.
//   candidate    prospective  Its election timeout ends.
//   leader       resigned     No majority has fetched for 1.5 fetch timeouts, or it is stopping.
//   resigned     unattached   Its election timeout ends. It moves to the next epoch.
//   any          follower     It learns of a leader, in a higher epoch or in its own.
//   any          unattached   It learns of a higher epoch, but of no leader.
//
// An observer has no timeouts. It is only ever a follower or unattached.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/base/ids.h"
#include "brokerd/metadata/quorum_view.h"

namespace brokerlab::raft {

// The Raft paper calls it a term. It is the leader epoch of the metadata log.
using Epoch = LeaderEpoch;
// A message with a higher epoch is refused, so that counting on from it cannot overflow.
inline constexpr Epoch kEpochMax{2'000'000'000};

// What a node must remember across a crash. If it forgot its vote it could vote twice in one epoch,
// and two leaders could win that epoch.
struct Election {
  Epoch epoch{0};
  BrokerId leader = kNoBroker;
  BrokerId voted_for = kNoBroker;
  bool operator==(const Election&) const = default;
};

[[nodiscard]] bool is_legal_change(QuorumRole from, QuorumRole to);
// The epoch never falls. Within an epoch, neither the leader nor the vote changes once it is set.
[[nodiscard]] bool is_legal_change(const Election& from, const Election& to);
[[nodiscard]] QuorumRole role_after_restart(const Election& election, BrokerId self);

// The file quorum-state, in Kafka's JSON.
[[nodiscard]] std::string format_quorum_state(const Election& election, const BrokerList& voters);
[[nodiscard]] std::optional<Election> parse_quorum_state(std::string_view text);

}  // namespace brokerlab::raft
