// Rebalances, step by step.
#include <random>

#include "tests/unit/coordinator/support.h"

namespace brokerlab::group_test {

TEST_CASE_METHOD(TestGroup, "The first rebalance waits while newcomers keep arriving", "[groups]") {
  a.join(group());
  home.pass(2s);
  b.join(group());
  home.pass(3999ms);
  CHECK_FALSE(a.joined);
  home.pass(1ms);
  CHECK(a.generation == 1);
  CHECK(b.joined.value().leader == a.id);
  CHECK(a.joined.value().members.size() == 2);
  CHECK(b.joined.value().members.empty());
}

TEST_CASE_METHOD(TestGroup, "A newer client joins in two steps, and is waited for", "[groups]") {
  stabilize_a_and_b();
  c.version = 4;
  c.join(group());
  CHECK(c.joined.value().error == Error::kMemberIdRequired);
  CHECK(c.id == "c-00030000-0000-0000-0000-000000000000");
  CHECK(state().state == GroupState::kStable);
  a.join(group());
  b.join(group());
  CHECK_FALSE(a.joined);
  SECTION("it comes") { c.join(group()); }
  SECTION("it does not") { home.pass(10s); }
  CHECK(a.generation == 2);
  CHECK(state().members.contains(c.id) == (c.generation == 2));
}

TEST_CASE_METHOD(TestGroup, "Nobody learns a share before the assignment is stored", "[groups]") {
  join_a_and_b();
  b.sync(group());
  a.sync(group());
  CHECK_FALSE(b.synced);
  SECTION("it is stored") {
    home.finish_writes();
    CHECK(b.synced.value().assignment.view() == b.id);
    CHECK(state().state == GroupState::kStable);
  }
  SECTION("there are too few replicas") {
    home.finish_writes(Error::kNotEnoughReplicasAfterAppend);
    CHECK(b.synced.value().error == Error::kCoordinatorNotAvailable);
    CHECK(state().state == GroupState::kPreparingRebalance);
  }
  SECTION("a newcomer overtakes it") {
    c.join(group());
    home.finish_writes();
    CHECK(b.synced.value().error == Error::kRebalanceInProgress);
    CHECK(state().state == GroupState::kPreparingRebalance);
  }
}

TEST_CASE_METHOD(TestGroup, "A silent member is dropped, and that causes a rebalance", "[groups]") {
  stabilize_a_and_b();
  beat_for(9s, {&b});
  CHECK(group().heartbeat(b.claim()) == Error::kNone);
  home.pass(1s);
  CHECK(group().heartbeat(b.claim()) == Error::kRebalanceInProgress);
  CHECK(group().heartbeat(a.claim()) == Error::kUnknownMemberId);
  CHECK(home.events.at(raw(home.events.back().cause) - 1).what.is<event::MemberExpired>());
  CHECK(home.events.at(raw(home.events.back().cause) - 1).cause == EventId::kNone);
  b.join(group());
  CHECK(b.joined.value().leader == b.id);
}

TEST_CASE_METHOD(TestGroup, "A commit counts as a heartbeat", "[groups]") {
  stabilize_a_and_b();
  home.pass(9s);
  CHECK(group().admit_commit(a.claim()) == Error::kNone);
  home.pass(9s);
  CHECK(state().members.size() == 1);
}

TEST_CASE_METHOD(TestGroup, "A member that beats but does not join is dropped, unless it is static",
                 "[groups]") {
  const bool is_static = GENERATE(false, true);
  if (is_static) a.instance_id = "host-1";
  stabilize_a_and_b();
  c.join(group());
  b.join(group());
  beat_for(59s, {&a});
  CHECK_FALSE(b.joined);  // Parked for longer than its session, and still a member.
  beat_for(1s, {&a});
  CHECK(b.generation == 2);
  CHECK(state().members.contains(a.id) == is_static);
  CHECK(state().leader != a.id);
}

TEST_CASE_METHOD(TestGroup, "A leader that beats but never assigns is dropped", "[groups]") {
  join_a_and_b();
  b.sync(group());
  beat_for(60s, {&a});
  CHECK(b.synced.value().error == Error::kRebalanceInProgress);
  CHECK_FALSE(state().members.contains(a.id));
}

TEST_CASE_METHOD(TestGroup, "When the last member leaves, an empty generation is stored",
                 "[groups]") {
  stabilize_a_and_b();
  CHECK(group().leave({a.id}) == Error::kNone);
  CHECK(group().leave({a.id}) == Error::kUnknownMemberId);
  CHECK(group().leave({b.id}) == Error::kNone);
  fail_over();
  CHECK(state().state == GroupState::kEmpty);
  CHECK(state().generation == 2);
}

TEST_CASE_METHOD(TestGroup, "A static member that restarts gets its share with no rebalance",
                 "[groups]") {
  a.instance_id = c.instance_id = "host-1";
  c.version = GENERATE(5, 9);
  stabilize_a_and_b();
  c.join(group());
  CHECK_FALSE(c.joined);
  SECTION("its new id is stored") {
    home.finish_writes();
    CHECK(c.joined.value().skip_assignment == (c.version == 9));
    CHECK(c.joined.value().leader == (c.version == 9 ? c.id : a.id));
    fail_over();
    c.sync(group());
    CHECK(c.synced.value().assignment.view() == a.id);
    CHECK(group().heartbeat(a.claim()) == Error::kFencedInstanceId);
  }
  SECTION("it cannot be stored") {
    home.finish_writes(Error::kNotEnoughReplicas);
    CHECK(c.joined.value().error == Error::kCoordinatorNotAvailable);
    CHECK(group().heartbeat(a.claim()) == Error::kNone);
  }
  CHECK(group().heartbeat(b.claim()) == Error::kNone);
  CHECK(group().leave({"", "host-1"}) == Error::kNone);
}

TEST_CASE_METHOD(TestGroup, "A new coordinator goes on with the stored generation", "[groups]") {
  stabilize_a_and_b();
  c.join(group());
  home.pass(9s);
  fail_over();
  CHECK(c.joined.value().error == Error::kNotCoordinator);
  home.pass(9s);
  CHECK(group().heartbeat(a.claim()) == Error::kNone);
  home.pass(1s);
  CHECK(group().heartbeat(b.claim()) == Error::kUnknownMemberId);
}

TEST_CASE_METHOD(TestGroup, "Ids that are given out and never used are bounded", "[groups]") {
  a.version = 4;
  for (std::size_t i = 0; i <= kGroupMembersMax; ++i) {
    a.id.clear();
    a.join(group());
  }
  CHECK(a.joined.value().error == Error::kGroupMaxSizeReached);
  home.pass(10s);
  CHECK(state().invited.empty());
}

TEST_CASE("Whatever members do, each request gets one answer and a silent group empties",
          "[groups]") {
  for (unsigned seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    TestGroup test;
    test.home.settings.size_max = 2 + seed % 3;
    std::vector<TestMember> members = {
        {"a"}, {"b", {}, 5}, {"s", "host-1", 5}, {"twin", "host-1", 9}, {"t", "host-2", 9}};
    for (int step = 0; step < 200; ++step) {
      TestMember& member = members[random() % members.size()];
      const unsigned action = random() % 20;
      if (action == 0) member.id.clear();
      if (action == 1) member.protocols = knowing({"sticky", random() % 2 ? "range" : "other"});
      if (action == 2) (void)test.group().leave({member.id, member.instance_id});
      if (action == 3 && random() % 4 == 0) test.fail_over();
      if (action == 4) test.home.finish_writes(Error::kRequestTimedOut);
      if (action == 5 || action == 6) test.home.finish_writes();
      if (action == 7 || action == 8) test.home.pass(Milliseconds(random() % 8000));
      if (action == 9 || action == 10) (void)test.group().heartbeat(member.claim());
      if (action >= 11 && action < 15) member.sync(test.group());
      if (action >= 15) member.join(test.group());
      const GroupMetadata& group = test.state();
      if (!group.members.empty()) REQUIRE(group.members.contains(group.leader));
    }
    for (int round = 0; round < 3; ++round) {
      test.home.finish_writes();
      test.home.pass(10min);
    }
    REQUIRE(test.state().state == GroupState::kEmpty);
    REQUIRE_FALSE(test.home.next_deadline());
    for (const TestMember& member : members) REQUIRE(member.unanswered == 0);
  }
}

}  // namespace brokerlab::group_test
