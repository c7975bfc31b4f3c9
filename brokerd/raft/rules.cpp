#include "brokerd/raft/rules.h"

#include <algorithm>
#include <functional>

namespace brokerlab::raft {
namespace {

// The highest value that a majority has reached.
template <class Value>
Value reached_by_majority(std::vector<Value> values) {
  std::ranges::sort(values, std::greater{});
  return values[majority_of(values.size()) - 1];
}

}  // namespace

// Any two majorities share a voter. Everything else rests on that.
std::size_t majority_of(std::size_t voters) { return voters / 2 + 1; }

// A committed record is on a majority, so one of the winner's voters has it. By this rule the
// winner has it too. The epoch comes first, because a longer log may end in uncommitted records.
bool is_as_recent(LogEnd candidate, LogEnd own) {
  if (candidate.epoch != own.epoch) return candidate.epoch > own.epoch;
  return candidate.end >= own.end;
}

// A pre-vote binds nobody. It keeps a node that was cut off from raising the epoch, which would
// depose a leader that works.
VoteAnswer answer_pre_vote(const Voter& voter, LogEnd candidate_log) {
  const bool leader_works = voter.role == QuorumRole::kLeader ||
                            (voter.role == QuorumRole::kFollower && voter.has_fetched);
  if (leader_works) return VoteAnswer::kHasLeader;
  return is_as_recent(candidate_log, voter.log) ? VoteAnswer::kGranted : VoteAnswer::kLogIsBehind;
}

// One vote in each epoch means at most one leader in each epoch.
VoteAnswer answer_vote(const Voter& voter, BrokerId candidate, LogEnd candidate_log) {
  if (voter.election.leader != kNoBroker) return VoteAnswer::kHasLeader;
  if (voter.election.voted_for == candidate) return VoteAnswer::kGranted;  // It has asked again.
  if (voter.election.voted_for != kNoBroker) return VoteAnswer::kHasVoted;
  return is_as_recent(candidate_log, voter.log) ? VoteAnswer::kGranted : VoteAnswer::kLogIsBehind;
}

Tally count_votes(const Ballots& ballots, std::size_t voters) {
  std::size_t granted = 0;
  for (const auto& [voter, is_granted] : ballots) granted += is_granted ? 1 : 0;
  const std::size_t unanswered = voters - ballots.size();
  if (granted >= majority_of(voters)) return Tally::kWon;
  return granted + unanswered < majority_of(voters) ? Tally::kLost : Tally::kOpen;
}

// A record of an earlier epoch is not safe just because a majority has it: a voter whose log ends
// in a later epoch could still win, and replace it. It is safe once a record of this epoch follows
// it.
std::optional<Offset> commit_point(std::vector<Offset> synced_ends, Offset epoch_start) {
  const Offset held = reached_by_majority(std::move(synced_ends));
  if (held <= epoch_start) return std::nullopt;
  return held;
}

// A leader that is cut off cannot commit. If it stayed, brokers on its side would wait for it.
Instant resignation_time(std::vector<Instant> last_fetches, Duration fetch_timeout) {
  return reached_by_majority(std::move(last_fetches)) + fetch_timeout * 3 / 2;
}

BrokerList successors_by_log_end(const std::map<BrokerId, Offset>& log_ends) {
  BrokerList successors;
  for (const auto& [voter, end] : log_ends) successors.push_back(voter);
  std::ranges::stable_sort(successors, std::greater{},
                           [&](BrokerId id) { return log_ends.at(id); });
  return successors;
}

// The first successor stands at once. Each later one waits twice as long as the one before it, so
// that they do not split the vote.
Duration successor_delay(const BrokerList& successors, BrokerId self, Duration longest) {
  const auto place = std::ranges::find(successors, self);
  if (place == successors.begin()) return Duration::zero();
  for (auto later = place; later != successors.end(); ++later) longest /= 2;
  return longest;
}

LogEnd end_of_epoch(const LogShape& log, Epoch epoch) {
  Epoch found = log.start.epoch;
  for (const EpochStart& next : log.epochs) {
    if (next.epoch > epoch) return {found, next.start};
    found = next.epoch;
  }
  return {found, log.end};
}

// The leader no longer has the records that the follower lacks, or those that would show where the
// two logs part. An empty follower gets a snapshot in any case, because that is quicker.
bool needs_snapshot(const LogShape& leader, LogEnd follower) {
  if (!leader.has_snapshot) return false;
  if (follower.end == leader.start.end && follower.epoch != leader.start.epoch) return true;
  return follower.end == Offset{0} || follower.end < leader.start.end ||
         follower.epoch < leader.start.epoch;
}

// Only one leader writes in an epoch. So if two logs have the same epoch at an offset, they are the
// same up to there.
std::optional<LogEnd> find_divergence(const LogShape& leader, LogEnd follower) {
  const LogEnd in_leader = end_of_epoch(leader, follower.epoch);
  if (in_leader.epoch == follower.epoch && in_leader.end >= follower.end) return std::nullopt;
  return in_leader;
}

// If the follower never had the leader's epoch, its next fetch compares an older one.
Offset truncation_point(const LogShape& follower, LogEnd in_leader) {
  if (in_leader.epoch < follower.start.epoch) return Offset{0};
  const LogEnd own = end_of_epoch(follower, in_leader.epoch);
  return own.epoch == in_leader.epoch ? std::min(own.end, in_leader.end) : own.end;
}

}  // namespace brokerlab::raft
