// The rules of Raft as Kafka has it. Each is a pure function.
#pragma once
#include <map>
#include <optional>
#include <vector>

#include "brokerd/base/time.h"
#include "brokerd/log/leader_epoch_cache.h"
#include "brokerd/raft/quorum_state.h"

namespace brokerlab::raft {

// The end of a log, with the epoch of its last record. An empty log has 0 for both.
using LogEnd = EpochEnd;

// Elections.

[[nodiscard]] std::size_t majority_of(std::size_t voters);
[[nodiscard]] bool is_as_recent(LogEnd candidate, LogEnd own);

struct Voter {
  QuorumRole role = QuorumRole::kUnattached;
  Election election;
  bool has_fetched = false;  // Since it last became a follower.
  LogEnd log{};
};
enum class VoteAnswer { kGranted, kLogIsBehind, kHasLeader, kHasVoted };
// The voter has already adopted the candidate's epoch.
[[nodiscard]] VoteAnswer answer_pre_vote(const Voter& voter, LogEnd candidate_log);
[[nodiscard]] VoteAnswer answer_vote(const Voter& voter, BrokerId candidate, LogEnd candidate_log);

using Ballots = std::map<BrokerId, bool>;  // Whether each voter that has answered said yes.
enum class Tally { kOpen, kWon, kLost };
[[nodiscard]] Tally count_votes(const Ballots& ballots, std::size_t voters);

// Leading.

// `synced_ends` has one offset for each voter. Nothing if no record of this epoch is committed.
[[nodiscard]] std::optional<Offset> commit_point(std::vector<Offset> synced_ends,
                                                 Offset epoch_start);
// Check-quorum. `last_fetches` has one time for each voter, and the present for the leader.
[[nodiscard]] Instant resignation_time(std::vector<Instant> last_fetches, Duration fetch_timeout);
// The other voters, in the order in which they should stand after this leader.
[[nodiscard]] BrokerList successors_by_log_end(const std::map<BrokerId, Offset>& log_ends);
[[nodiscard]] Duration successor_delay(const BrokerList& successors, BrokerId self,
                                       Duration longest);

// Comparing logs.

struct LogShape {
  LogEnd start{};  // What the deleted records ended with. A snapshot stands for them.
  std::vector<EpochStart> epochs;
  Offset end{0};
  bool has_snapshot = false;
};
// The end of `epoch` in this log or, if the log has no such epoch, of the last one before it.
[[nodiscard]] LogEnd end_of_epoch(const LogShape& log, Epoch epoch);
[[nodiscard]] bool needs_snapshot(const LogShape& leader, LogEnd follower);
// Nothing if the follower's log is a prefix of the leader's.
[[nodiscard]] std::optional<LogEnd> find_divergence(const LogShape& leader, LogEnd follower);
[[nodiscard]] Offset truncation_point(const LogShape& follower, LogEnd in_leader);

}  // namespace brokerlab::raft
