// Raft's rules, and the formats of its files.
#include "brokerd/raft/rules.h"

#include "brokerd/raft/log_format.h"
#include "tests/unit/property.h"

namespace brokerlab::raft {
namespace {

using namespace std::chrono_literals;
using enum QuorumRole;

constexpr BrokerId kOne{1}, kTwo{2}, kThree{3};

LogEnd log_end(int epoch, int end) { return {Epoch{epoch}, Offset{end}}; }

TEST_CASE("A log is more recent by its last epoch, and only then by its length", "[raft]") {
  CHECK(is_as_recent(log_end(3, 5), log_end(2, 90)));
  CHECK_FALSE(is_as_recent(log_end(2, 90), log_end(3, 5)));
  CHECK(is_as_recent(log_end(3, 5), log_end(3, 5)));
  CHECK_FALSE(is_as_recent(log_end(3, 4), log_end(3, 5)));
}

TEST_CASE("A pre-vote is refused by whoever knows that the leader works", "[raft]") {
  const auto answer = [](QuorumRole role, bool has_fetched, int candidate_end = 5) {
    return answer_pre_vote({role, {Epoch{2}, kOne, kOne}, has_fetched, log_end(2, 5)},
                           log_end(2, candidate_end));
  };
  CHECK(answer(kLeader, false) == VoteAnswer::kHasLeader);
  CHECK(answer(kFollower, true) == VoteAnswer::kHasLeader);
  for (const QuorumRole role : {kFollower, kUnattached, kProspective, kCandidate, kResigned}) {
    CHECK(answer(role, false) == VoteAnswer::kGranted);
    CHECK(answer(role, false, 4) == VoteAnswer::kLogIsBehind);
  }
}

TEST_CASE("A vote is given once in an epoch, and only while no leader is known", "[raft]") {
  const auto answer = [](BrokerId leader, BrokerId voted_for, int candidate_end = 5) {
    return answer_vote({kUnattached, {Epoch{3}, leader, voted_for}, false, log_end(2, 5)}, kTwo,
                       log_end(2, candidate_end));
  };
  CHECK(answer(kNoBroker, kNoBroker) == VoteAnswer::kGranted);
  CHECK(answer(kNoBroker, kTwo) == VoteAnswer::kGranted);
  CHECK(answer(kNoBroker, kThree) == VoteAnswer::kHasVoted);
  CHECK(answer(kThree, kNoBroker) == VoteAnswer::kHasLeader);
  CHECK(answer(kNoBroker, kNoBroker, 4) == VoteAnswer::kLogIsBehind);
}

TEST_CASE("An election needs more than half of all voters", "[raft]") {
  CHECK(count_votes({{kOne, true}}, 1) == Tally::kWon);
  CHECK(count_votes({{kOne, true}, {kTwo, false}}, 3) == Tally::kOpen);
  CHECK(count_votes({{kOne, true}, {kTwo, true}}, 3) == Tally::kWon);
  CHECK(count_votes({{kOne, true}, {kTwo, true}}, 4) == Tally::kOpen);
  CHECK(count_votes({{kOne, true}, {kTwo, false}, {kThree, false}}, 4) == Tally::kLost);
}

TEST_CASE("A majority commits only with a record of the leader's own epoch", "[raft]") {
  CHECK(commit_point({Offset{9}, Offset{7}, kNoOffset}, Offset{5}) == Offset{7});
  CHECK(commit_point({Offset{9}, Offset{9}, Offset{6}, Offset{2}}, Offset{5}) == Offset{6});
  CHECK_FALSE(commit_point({Offset{9}, Offset{5}, Offset{5}}, Offset{5}));
}

TEST_CASE("A leader resigns 1.5 fetch timeouts after a majority last fetched", "[raft]") {
  const Instant start;
  CHECK(resignation_time({start + 9s, start + 1s, start + 4s}, 2s) == start + 7s);
}

TEST_CASE("Successors stand in the order of their log ends", "[raft]") {
  const BrokerList order =
      successors_by_log_end({{kOne, kNoOffset}, {kTwo, Offset{4}}, {kThree, Offset{8}}});
  CHECK(order == BrokerList{kThree, kTwo, kOne});
  CHECK(successor_delay(order, kThree, 1s) == 0s);
  CHECK(successor_delay(order, kTwo, 1s) == 250ms);
  CHECK(successor_delay(order, kOne, 1s) == 500ms);
  CHECK(successor_delay({}, kOne, 1s) == 0s);
}

TEST_CASE("A follower gets a snapshot if the leader cannot compare the two logs", "[raft]") {
  const LogShape leader{log_end(3, 10), {{Epoch{5}, Offset{10}}}, Offset{20}, true};
  CHECK(needs_snapshot(leader, log_end(3, 9)));
  CHECK(needs_snapshot(leader, log_end(2, 15)));
  CHECK(needs_snapshot(leader, log_end(4, 10)));
  CHECK_FALSE(needs_snapshot(leader, log_end(3, 10)));
  CHECK_FALSE(find_divergence(leader, log_end(3, 10)));
  CHECK(find_divergence(leader, log_end(4, 15)) == log_end(3, 10));
  CHECK(needs_snapshot({.end = Offset{20}, .has_snapshot = true}, log_end(0, 0)));
}

TEST_CASE("Truncation leaves exactly what two logs share", "[raft]") {
  using Epochs = std::vector<int>;  // The epoch of each record.
  const auto shape_of = [](const Epochs& log) {
    LeaderEpochCache cache;
    for (int at = 0; at < std::ssize(log); ++at) cache.assign(Epoch{log[at]}, Offset{at});
    return LogShape{.epochs = cache.entries(), .end = Offset{std::ssize(log)}};
  };
  test::require_property(200, [&] {
    Epochs leader;
    int epoch = 1;
    for (int left = test::pick(0, 6); left > 0; --left) leader.push_back(epoch += test::pick(0, 2));
    const Epochs shared = leader;
    Epochs follower = shared;
    // At most one of them goes on in the last shared epoch, and each later epoch is in one log
    // only.
    for (int left = test::pick(0, 6); left > 0; --left) {
      Epochs& log = test::pick(0, 2) == 0 ? leader : follower;
      log.insert(log.end(), test::pick(1, 3), epoch++);
    }
    const auto last = [&] {
      return log_end(follower.empty() ? 0 : follower.back(), static_cast<int>(follower.size()));
    };
    while (const auto in_leader = find_divergence(shape_of(leader), last())) {
      const Offset point = truncation_point(shape_of(follower), *in_leader);
      RC_ASSERT(point < last().end);
      follower.resize(raw(point));
    }
    RC_ASSERT(follower == shared);
  });
}

TEST_CASE("quorum-state is Kafka's JSON, and a damaged one is refused", "[raft]") {
  const std::string text =
      R"({"clusterId":"","leaderId":2,"leaderEpoch":7,"votedId":-1,"appliedOffset":0,)"
      R"("currentVoters":[{"voterId":1},{"voterId":2}],"data_version":0})";
  const Election election{Epoch{7}, kTwo, kNoBroker};
  CHECK(format_quorum_state(election, {kOne, kTwo}) == text);
  CHECK(parse_quorum_state(text) == election);
  CHECK_FALSE(parse_quorum_state(text.substr(0, 40)));
  CHECK_FALSE(parse_quorum_state("[]"));
  CHECK_FALSE(
      parse_quorum_state(R"({"leaderId":2,"leaderEpoch":-7,"votedId":1,"data_version":0})"));
  CHECK_FALSE(parse_quorum_state(R"({"leaderId":2,"leaderEpoch":7,"votedId":1,"data_version":2})"));

  CHECK(role_after_restart(election, kTwo) == kResigned);
  CHECK(role_after_restart(election, kOne) == kFollower);
  CHECK(role_after_restart({Epoch{7}, kNoBroker, kOne}, kOne) == kCandidate);
}

TEST_CASE("A snapshot counts only if it is whole", "[raft]") {
  const SnapshotId id{Offset{42}, Epoch{3}};
  const std::vector<std::string> values(2500, "value");
  const std::string file = encode_snapshot(id, values, 5, 6);
  CHECK(decode_snapshot(id, file).value().values == values);
  CHECK_FALSE(decode_snapshot(id, file.substr(0, file.size() - 1)));

  const std::string name = "00000000000000000042-0000000003.checkpoint";
  CHECK(snapshot_file_name(id) == name);
  CHECK(snapshots_among({name + ".part", name, "00000000000000000000-0000000000.checkpoint",
                         "leader-epoch-checkpoint"}) == std::vector{id});
}

}  // namespace
}  // namespace brokerlab::raft
