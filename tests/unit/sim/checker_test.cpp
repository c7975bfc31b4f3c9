// The checker, given a cluster that the test has changed without its brokers' knowledge.
#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"
#include "brokerd/log/records.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/search/seeded/trial.h"
#include "tests/unit/sim/support.h"

namespace brokerlab::sim {
namespace {

const Lines& three_full_replicas() {
  static const Lines lines = {
      "up --timing fast --controller 3 --set offsets.topic.num.partitions=1",
      "topic create t --assignment 1:2:3", "produce t a b c --acks all", "settle"};
  return lines;
}

TEST_CASE("The checker names each kind of broken promise", "[sim]") {
  TestCluster test(three_full_replicas());
  const TopicPartition partition{"t", 0};
  InvariantChecker& checker = test.run.simulation().checker;
  const AnswerOrigin now{BrokerId{1}, test.world.scheduler.now()};
  const auto replace_log = [&](std::string_view bytes) {
    const std::string path = "t-0/00000000000000000000.log";
    Drive& drive = test.cluster.machine(BrokerId{2}).drive;
    drive.files.at(path)->bytes = bytes;
    drive.on_change(path, "");
  };
  const auto record_state = [&](const LeaderAndIsr& state, const std::string& writer) {
    const auto sessions = test.world.registry.sessions();
    test.world.registry.apply(
        {.session = std::ranges::find(sessions, writer, &shm::SessionStatus::owner)->id,
         .ops = {set_node(znode::partition_state(partition), znode::encode_partition_state(state),
                          shm::kAnyVersion)}});
  };
  std::string expected;
  SECTION("a new leader in an old epoch") {
    record_state({BrokerId{2}, LeaderEpoch{0}, lab::ids({1, 2, 3})}, "broker-3");
    expected = "one-leader";
  }
  SECTION("two controllers") {
    test.world.journal.record("broker-9", {.what = event::ControllerElected{ControllerEpoch{1}}});
    expected = "one-controller";
  }
  SECTION("a write by another than the controller") {
    record_state({BrokerId{1}, LeaderEpoch{1}, lab::ids({1, 2, 3})}, "broker-2");
    expected = "stale-controller";
  }
  SECTION("a leader from outside the ISR") {
    record_state({BrokerId{1}, LeaderEpoch{1}, lab::ids({1})}, "broker-3");
    record_state({BrokerId{2}, LeaderEpoch{2}, lab::ids({2})}, "broker-3");
    expected = "clean-election";
  }
  SECTION("a member of the ISR has lost its records") {
    replace_log("");
    expected = "isr-complete";
  }
  SECTION("a member of the ISR has other records") {
    replace_log(build_batch({}, {{Offset{0}}, {Offset{1}}, {Offset{2}}}).view());
    expected = "isr-complete";
  }
  SECTION("the records of a topic do not reach the checker") {
    test.world.registry.on_commit = [](const shm::Transaction&) {};
    test.run.attempt("topic create u");
    expected = "something-checked";
  }
  SECTION("an acknowledgement of what is not committed") {
    checker.check_told("producer", partition, now, Offset{3}, {1, 3});
    expected = "nothing-taken-back";
  }
  SECTION("a read of another record than the one committed") {
    checker.check_told("reader", partition, now, Offset{0}, {7, 7});
    expected = "nothing-taken-back";
  }
  SECTION("an unbroken sequence is refused") {
    checker.check_refused(partition, now, Error::kOutOfOrderSequenceNumber);
    expected = "once-in-order";
  }
  SECTION("a group's offset has gone back") {
    test.play({"consume t --group g", "wait 1ms"});
    const BrokerId coordinator =
        test.run.simulation().snapshot().partition({kOffsetsTopic, 0}).leader();
    checker.check_committed_offset("g", partition, {coordinator, test.world.scheduler.now()},
                                   Offset{1});
    expected = "offsets-survive";
  }
  test.run.attempt("wait 1session");
  CHECK(test.run.violation().value_or(Violation{}).invariant == expected);
}

TEST_CASE("A run fails if the checker has checked nothing", "[sim]") {
  TestCluster test({"up --timing fast"});
  std::string expected = "something-checked";
  SECTION("there is no topic") {}
  SECTION("the checker is not shown the replicas") {
    test.cluster.after_task = [](const Host&, const ReplicaManager*) {};
    test.play({"topic create t"});
  }
  SECTION("it has seen a replica") {
    test.play({"topic create t"});
    expected = "";
  }
  replay(test.run, {});
  CHECK(test.run.violation().value_or(Violation{}).invariant == expected);
}

TEST_CASE("The checker tells apart the losses that Kafka admits", "[sim]") {
  TestCluster test(three_full_replicas());
  std::set<LossCause> expected;
  SECTION("none") { test.play({"kill 1", "wipe 1", "settle", "start 1"}); }
  SECTION("an unclean election") {
    test.play({"stop 1", "stop 2", "produce t d", "kill 3", "start 1", "settle", "elect unclean",
               "start all"});
    expected = {LossCause::kUncleanElection};
  }
  SECTION("the last member of the ISR is wiped") {
    test.play({"stop 1", "stop 2", "kill 3", "wipe 3", "start all"});
    expected = {LossCause::kLostDisk};
  }
  SECTION("all lose power") {
    test.play({"powercut all", "start all"});
    expected = {LossCause::kLostDisk};
  }
  test.play({"expect healthy == yes within 5session"});
  CHECK(test.run.simulation().checker.results().losses == expected);
}

const Lines& kraft_cluster_with_records() {
  static const Lines lines = {"up --mode kraft --timing fast",
                              "topic create t --assignment 1:2:3 --config min.insync.replicas=2",
                              "produce t a b c --acks all", "settle"};
  return lines;
}

TEST_CASE("The checker names each broken promise of KRaft mode", "[sim]") {
  TestCluster test(kraft_cluster_with_records());
  std::string expected;
  SECTION("an epoch is won twice") {
    test.world.journal.record("broker-102", {.what = event::ControllerElected{ControllerEpoch{1}}});
    expected = "one-controller";
  }
  SECTION("a vote is not on disk") {
    test.world.journal.record("broker-102",
                              {.what = event::VoteGranted{ControllerEpoch{2}, BrokerId{103}}});
    expected = "one-vote";
  }
  SECTION("a voter that is needed for a majority has synced nothing") {
    test.play({"kill 103", "wait 1session"});
    test.cluster.after_task = [&, check = test.cluster.after_task](const Host& host,
                                                                   const ReplicaManager* replicas) {
      for (auto& [path, file] : test.cluster.machine(BrokerId{102}).drive.files) file->synced = 0;
      check(host, replicas);
    };
    expected = "metadata-safe";
  }
  SECTION("an eligible replica has lost its records") {
    test.play({"stop 1", "stop 2", "expect elr:t-0 == 2"});
    Drive& drive = test.cluster.machine(BrokerId{2}).drive;
    drive.files.at("t-0/00000000000000000000.log")->bytes.clear();
    drive.on_change("t-0/00000000000000000000.log", "");
    expected = "elr-complete";
  }
  test.run.attempt("wait 1session");
  CHECK(test.run.violation().value_or(Violation{}).invariant == expected);
}

TEST_CASE("The checker tells apart the losses that KRaft mode admits", "[sim]") {
  TestCluster test(kraft_cluster_with_records());
  std::set<LossCause> expected;
  SECTION("a wiped standby costs nothing") { test.play({"kill 103", "wipe 103", "start 103"}); }
  SECTION("an eligible replica saves the records") {
    test.play({"stop 1", "stop 2", "kill 3", "wipe 3", "start 3", "start all"});
  }
  SECTION("the last known leader is wiped") {
    test.play({"kill all", "wipe all", "start all"});
    expected = {LossCause::kLastKnownLeader};
  }
  SECTION("a wiped voter elects one that lags") {
    test.play({"kill 103", "topic create u", "kill 101 102", "wipe 102"});
    test.run.attempt("start 102 103");
    expected = {LossCause::kLostMetadata};
  }
  test.play({"wait 3session"});
  CHECK(test.run.simulation().checker.results().losses == expected);
}

}  // namespace
}  // namespace brokerlab::sim
