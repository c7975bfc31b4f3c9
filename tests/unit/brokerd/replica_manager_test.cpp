// The roles that broker 1 takes, refuses and gives up.
#include "brokerd/replication/replica_manager.h"

#include "tests/unit/brokerd/test_broker.h"

namespace brokerlab::test {
namespace {

TEST_CASE("A replica takes a role only in a higher leader epoch", "[brokerd][replication]") {
  TestReplicas test;
  CHECK(test.replicas.find_leader({"t", 0}).error == Error::kUnknownTopicOrPartition);
  REQUIRE(test.assume(TestReplicas::role(1, 4)) == Error::kNone);
  CHECK(test.assume(TestReplicas::role(2, 4)) == Error::kStaleControllerEpoch);
  CHECK(test.assume(TestReplicas::role(2, 3)) == Error::kStaleControllerEpoch);
  CHECK(test.replicas.find_leader({"t", 0}, LeaderEpoch{4}).error == Error::kNone);
  CHECK(test.replicas.find_leader({"t", 0}, LeaderEpoch{3}).error == Error::kFencedLeaderEpoch);
  CHECK(test.replicas.find_leader({"t", 0}, LeaderEpoch{5}).error == Error::kUnknownLeaderEpoch);
  CHECK(!test.two.has_request());

  CHECK(test.assume(TestReplicas::role(2, 5)) == Error::kNone);
  CHECK(test.replicas.find_leader({"t", 0}).error == Error::kNotLeaderOrFollower);
  CHECK(test.two.has_request());
}

TEST_CASE("A role that makes no sense is refused, and creates no log", "[brokerd][replication]") {
  TestReplicas test;
  RoleChange change = TestReplicas::role(1, 0);
  SECTION("a name that leaves the log folder") {
    change.partition.topic = "../t";
    CHECK(test.assume(change) == Error::kInvalidTopicException);
  }
  SECTION("this broker is not a replica") {
    change.state.replicas = brokers({2, 3});
    CHECK(test.assume(change) == Error::kUnknownTopicOrPartition);
  }
  CHECK(test.logs.logs().empty());
}

TEST_CASE("A leader stays the leader if it cannot take the new role", "[brokerd][replication]") {
  TestReplicas test;
  REQUIRE(test.assume(TestReplicas::role(1, 0)) == Error::kNone);
  SECTION("the role is for another topic of the same name") {
    RoleChange change = TestReplicas::role(2, 1);
    change.topic_id = {{2}};
    CHECK(test.assume(change) == Error::kInconsistentTopicId);
  }
  SECTION("the new leader is not in the metadata cache") {
    CHECK(test.assume(TestReplicas::role(9, 1)) == Error::kNone);
  }
  CHECK(test.partition().is_leader());
  CHECK(test.partition().leader_epoch() == LeaderEpoch{0});
}

TEST_CASE("A replica ignores its old leader once its role changes", "[brokerd][replication]") {
  TestReplicas test;
  REQUIRE(test.assume(TestReplicas::role(2, 4)) == Error::kNone);
  auto fetch = test.two.take<wire::FetchRequest>();
  SECTION("it leads") { CHECK(test.assume(TestReplicas::role(1, 5)) == Error::kNone); }
  SECTION("it follows another") {
    CHECK(test.assume(TestReplicas::role(3, 5)) == Error::kNone);
    CHECK(test.three.has_request());
  }
  SECTION("its broker is stopping") {
    test.replicas.start_no_more_fetchers();
    CHECK(test.assume(TestReplicas::role(3, 5)) == Error::kNone);
    CHECK(!test.three.has_request());
  }
  SECTION("it is stopped") {
    CHECK(test.replicas.stop_replicas({{{"t", 0}, LeaderEpoch{4}}}).at(0) == Error::kNone);
  }
  fetch.reply({.topics = {{"t", {{.records = batch_of({"late"})}}}}});
  test.wait();
  CHECK(test.log().end() == Offset{0});
  CHECK(!test.two.has_request());
}

TEST_CASE("A log is deleted only by a stop that is not too old", "[brokerd][replication]") {
  TestReplicas test;
  REQUIRE(test.assume(TestReplicas::role(1, 4)) == Error::kNone);
  const auto remove = [&](int epoch) {
    return test.replicas.stop_replicas({{{"t", 0}, LeaderEpoch{epoch}, true}}).at(0);
  };
  CHECK(remove(3) == Error::kFencedLeaderEpoch);
  CHECK(test.replicas.has_log({"t", 0}));
  CHECK(remove(GENERATE(4, -2)) == Error::kNone);
  CHECK(!test.replicas.has_log({"t", 0}));
  CHECK(test.replicas.partitions().empty());
}

TEST_CASE("A write is committed without a late follower only once the controller agrees",
          "[brokerd][replication]") {
  TestReplicas test;
  REQUIRE(test.assume(TestReplicas::role(1, 0, brokers({1, 2}))) == Error::kNone);
  test.partition().append(batch_of({"a"}));
  const Duration lag_max = test.context.settings.milliseconds("replica.lag.time.max.ms");
  test.wait(lag_max);
  CHECK(!test.three.has_request());
  test.wait(lag_max / 2);
  auto call = test.three.take<wire::AlterPartitionRequest>();
  CHECK(call.request.topics.at(0).partitions.at(0).isr == brokers({1}));
  CHECK(!test.partition().acks_all_outcome(Offset{1}));

  call.reply({.topics = {{call.request.topics[0].id, {{.isr = brokers({1})}}}}});
  test.wait();
  CHECK(test.partition().acks_all_outcome(Offset{1}) == Error::kNone);
}

}  // namespace
}  // namespace brokerlab::test
