// A leader's rules. Its log ends at 100, and a follower may lag for 30 seconds.
#include "brokerd/replication/leadership.h"

#include "tests/unit/brokerd/support.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

constexpr Offset kLeaderEnd{100};
constexpr Instant kNow{24h};
constexpr IsrPolicy kPolicy{.lag_max = 30s};

Follower follower_at(int id, int log_end, Duration lag = 0s) {
  return {.id = BrokerId{id}, .log_end = Offset{log_end}, .caught_up_at = kNow - lag};
}

TEST_CASE("A follower leaves the ISR only when it is both behind and late", "[brokerd][isr]") {
  struct Row {
    const char* story;
    int end;
    Duration lag;
    bool pending, drop_idle, removed;
  };
  // clang-format off
  const Row rows[] = {
      {"behind, exactly at the limit",     40,  30000ms, false, false, false},
      {"behind, just past the limit",      99,  30001ms, false, false, true},
      {"long silent, but lacking nothing", 100, 1h,      false, false, false},
      {"the same, until Kafka 2.0",        100, 1h,      false, true,  true},
      {"never heard from",                 -1,  31s,     false, false, true},
      {"late while a change awaits reply", 40,  1h,      true,  false, false},
  };
  // clang-format on
  for (const Row& row : rows) {
    CAPTURE(row.story);
    Leadership leadership{.isr = brokers({1, 2}),
                          .followers = {follower_at(2, row.end, row.lag), follower_at(3, 0, 1h)}};
    if (row.pending) leadership.proposed_isr = brokers({1, 2, 3});
    const IsrPolicy policy{.lag_max = 30s, .min_isr = 2, .drop_idle_followers = row.drop_idle};
    CHECK(followers_to_remove(leadership, kLeaderEnd, kNow, policy) ==
          (row.removed ? brokers({2}) : brokers({})));
  }
}

TEST_CASE("Reaching the end of the fetch before counts as caught up then", "[brokerd][isr]") {
  Follower follower;
  const auto caught_up_after = [&](int offset, int leader_end, Duration time) {
    note_fetch(follower, Offset{offset}, Offset{leader_end}, Instant{time});
    return in_seconds(follower.caught_up_at.time_since_epoch());
  };
  CHECK(caught_up_after(10, 10, 1s) == 1);
  CHECK(caught_up_after(10, 20, 2s) == 1);
  CHECK(caught_up_after(20, 30, 3s) == 2);
  CHECK(caught_up_after(29, 40, 4s) == 2);
  CHECK(caught_up_after(50, 50, 5s) == 5);
}

TEST_CASE("A follower joins at the high watermark and the epoch's start", "[brokerd][isr]") {
  Leadership leadership{.epoch_start = Offset{60}, .isr = brokers({1, 2})};
  CHECK(may_join_isr(leadership, follower_at(3, 80, 1h), Offset{80}));
  CHECK(!may_join_isr(leadership, follower_at(3, 79), Offset{80}));
  CHECK(may_join_isr(leadership, follower_at(3, 60), Offset{50}));
  CHECK(!may_join_isr(leadership, follower_at(3, 59), Offset{50}));
  CHECK(!may_join_isr(leadership, follower_at(2, 100), Offset{80}));
  leadership.proposed_isr = brokers({1});
  CHECK(!may_join_isr(leadership, follower_at(3, 100), Offset{80}));
}

TEST_CASE("The high watermark waits for everyone who could be elected", "[brokerd][isr]") {
  struct Row {
    const char* story;
    BrokerList isr, proposed, alive;
    Duration lag_of_3;
    std::size_t min_isr;
    int committable;  // -1 if it must stand still.
  };
  const BrokerList one = brokers({1}), two = brokers({1, 2}), all = brokers({1, 2, 3});
  // Broker 2 is at 90, and broker 3 at 70.
  // clang-format off
  const Row rows[] = {
      {"the slowest member, even dead",   all, {},  one, 1h, 1, 70},
      {"not a late outsider",             two, {},  all, 1h, 1, 90},
      {"an outsider that is about to join", two, {}, all, 1s, 1, 70},
      {"but not if it is dead",           two, {},  two, 1s, 1, 90},
      {"a leaver, until that is agreed",  all, two, all, 1h, 1, 70},
      {"a joiner, from the proposal on",  two, all, two, 1h, 1, 70},
      {"the leader alone",                one, {},  one, 1h, 1, 100},
      {"below the minimum",               one, {},  one, 1h, 2, -1},
      {"a proposal does not make it up",  one, two, all, 1h, 2, -1},
  };
  // clang-format on
  for (const Row& row : rows) {
    CAPTURE(row.story);
    Leadership leadership{.isr = row.isr,
                          .followers = {follower_at(2, 90), follower_at(3, 70, row.lag_of_3)}};
    if (!row.proposed.empty()) leadership.proposed_isr = row.proposed;
    const auto offset = committable_offset(leadership, kLeaderEnd, row.alive, kNow,
                                           {.lag_max = 30s, .min_isr = row.min_isr});
    CHECK(offset.value_or(kNoOffset) == Offset{row.committable});
  }
}

TEST_CASE("A new leader knows nothing of its followers' logs; an old one does", "[brokerd][isr]") {
  const auto begin = [](const std::optional<Leadership>& previous) {
    return begin_leadership(previous, BrokerId{1}, brokers({1, 2, 3}), brokers({1, 2}), kLeaderEnd,
                            kNow);
  };
  Leadership first = begin(std::nullopt);
  CHECK(first.epoch_start == kLeaderEnd);
  CHECK(committable_offset(first, kLeaderEnd, {}, kNow, kPolicy).value() == kNoOffset);
  CHECK(followers_to_remove(first, kLeaderEnd, kNow + 30s, kPolicy).empty());
  CHECK(followers_to_remove(first, kLeaderEnd, kNow + 31s, kPolicy) == brokers({2}));

  note_fetch(*first.find(BrokerId{2}), kLeaderEnd, kLeaderEnd, kNow);
  first.proposed_isr = brokers({1});
  const Leadership second = begin(first);
  CHECK(!second.proposed_isr);
  CHECK(committable_offset(second, kLeaderEnd, brokers({2, 3}), kNow, kPolicy).value() ==
        kLeaderEnd);
}

}  // namespace
}  // namespace brokerlab::test
