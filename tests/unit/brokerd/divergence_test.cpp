// The leader-epoch cache, and how two logs find the last offset that they share.
#include "brokerd/replication/divergence.h"

#include <algorithm>

#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

using Epochs = std::vector<int>;  // A log, as the epoch of each record.

LeaderEpochCache cache_of(const Epochs& log) {
  LeaderEpochCache cache;
  for (int offset = 0; offset < std::ssize(log); ++offset) {
    cache.assign(LeaderEpoch{log[offset]}, Offset{offset});
  }
  return cache;
}

// What is left of the follower's log once the leader accepts its fetch.
Epochs reconcile(const Epochs& leader, int leader_epoch, Epochs follower) {
  LeaderEpochCache in_leader = cache_of(leader);
  in_leader.assign(LeaderEpoch{leader_epoch}, Offset{std::ssize(leader)});
  while (!follower.empty()) {
    const LeaderEpoch last{follower.back()};
    const Offset end{std::ssize(follower)};
    const EpochEnd answer = in_leader.end_of(last, Offset{std::ssize(leader)}).value();
    if (!has_diverged(answer, last, end)) break;
    const Offset cut = truncation_offset(answer, cache_of(follower), end);
    if (cut >= end) throw std::runtime_error("the follower would ask the same again");
    follower.resize(raw(cut));
  }
  return follower;
}

TEST_CASE("An epoch ends where the next one that the log knows begins", "[brokerd][epochs]") {
  const LeaderEpochCache cache = cache_of({2, 2, 4, 4, 4, 7});
  const auto end_of = [&](int epoch) {
    const auto found = cache.end_of(LeaderEpoch{epoch}, Offset{6});
    return found ? std::to_string(raw(found->epoch)) + " at " + std::to_string(raw(found->end))
                 : "";
  };
  CHECK(end_of(1) == "1 at 0");
  CHECK(end_of(2) == "2 at 2");
  CHECK(end_of(3) == "2 at 2");
  CHECK(end_of(6) == "4 at 5");
  CHECK(end_of(7) == "7 at 6");
  CHECK(end_of(8).empty());
  CHECK(end_of(-1).empty());
}

TEST_CASE("The epoch cache follows its log, in Kafka's file format", "[brokerd][epochs]") {
  LeaderEpochCache cache = cache_of({2, 2, 4, 4, 4, 7});
  CHECK(cache.format() == "0\n3\n2 0\n4 2\n7 5\n");
  CHECK(LeaderEpochCache::parse(cache.format())->format() == cache.format());
  cache.assign(LeaderEpoch{8}, Offset{6});
  cache.assign(LeaderEpoch{9}, Offset{6});  // Nothing was written in 8.
  CHECK(cache.format() == "0\n4\n2 0\n4 2\n7 5\n9 6\n");
  cache.truncate_from_end(Offset{5});
  CHECK(cache.format() == "0\n2\n2 0\n4 2\n");
  cache.truncate_from_start(Offset{3});
  CHECK(cache.format() == "0\n1\n4 3\n");
  for (const char* damaged :
       {"", "1\n0\n", "0\n2\n1 0\n", "0\n1\n1 0", "0\n2\n2 5\n1 9\n", "0\n1\n-1 0\n"}) {
    CAPTURE(damaged);
    CHECK(!LeaderEpochCache::parse(damaged));
  }
}

TEST_CASE("A follower cuts off just what the leader does not share", "[brokerd][epochs]") {
  CHECK(reconcile({0, 0, 0}, 1, {0, 0}) == Epochs{0, 0});
  CHECK(reconcile({0, 0, 1}, 1, {0, 0, 0, 0}) == Epochs{0, 0});
  CHECK(reconcile({0, 0, 2, 2}, 4, {0, 1, 1, 3}) == Epochs{0});  // It takes two rounds.
  CHECK(reconcile({}, 3, {0, 1}).empty());

  // In each epoch some replica leads, in unclean elections too, and the others may copy a part.
  require_property(200, [] {
    std::vector<Epochs> logs(3);
    for (int epoch = 0; epoch < 10; ++epoch) {
      Epochs& leader = logs[pick(0, 3)];
      leader.insert(leader.end(), pick(0, 4), epoch);
      Epochs& follower = logs[pick(0, 3)];
      if (&follower == &leader) continue;
      const Epochs shared(follower.begin(), std::ranges::mismatch(follower, leader).in1);
      RC_ASSERT((reconcile(leader, epoch, follower) == shared));
      const int copied = pick(static_cast<int>(shared.size()), static_cast<int>(leader.size()) + 1);
      follower.assign(leader.begin(), leader.begin() + copied);
    }
  });
}

}  // namespace
}  // namespace brokerlab::test
