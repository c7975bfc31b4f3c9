#include <set>

#include "brokerd/kraft/controller/elections.h"
#include "brokerd/kraft/controller/reassignments.h"
#include "brokerd/kraft/controller/striped_placement.h"
#include "brokerd/kraft/metadata/record_words.h"
#include "tests/unit/kraft/controller_bench.h"

namespace brokerlab::test {
namespace {

using EventKinds = std::vector<std::string>;

Error move_to(ControllerBench& bench, std::optional<BrokerList> target) {
  return bench.ask(kraft::alter_reassignments, {.topics = {{"t", {{0, std::move(target)}}}}})
      .topics.at(0)
      .partitions.at(0)
      .error;
}

TEST_CASE("One batch fences a broker, and only a new leader raises the leader epoch", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  bench.create("u", brokers({2, 3, 1}));
  const EventId before = bench.world.journal.latest();
  bench.silence(1);
  CHECK(bench.summary() == "2 / 2,3 / none / none");
  CHECK(bench.state().leader_epoch == LeaderEpoch{1});
  const LeaderAndIsr other = bench.image().metadata().find({"u", 0})->state.value();
  CHECK(other.leader_epoch == LeaderEpoch{0});
  CHECK(other.partition_epoch == PartitionEpoch{1});
  CHECK(bench.event_kinds_since(before) == EventKinds{"metadata-appended", "session-expired",
                                                      "broker-fenced", "leader-elected",
                                                      "replica-offline"});
}

TEST_CASE("A new process cannot register before the old one's session has ended", "[kraft]") {
  ControllerBench bench;
  bench.fakes[1].beats = false;
  SECTION("after a kill") {}
  SECTION("after a clean stop") { REQUIRE(bench.beat(1, true).should_shut_down); }
  bench.wait(5);
  CHECK(bench.register_as(1) == Error::kDuplicateBrokerRegistration);
  bench.wait(2);
  const Offset next = bench.log.end();
  const BrokerEpoch old = bench.fakes[1].epoch;
  CHECK(bench.register_as(1) == Error::kNone);
  CHECK(raw(bench.fakes[1].epoch) == raw(next));
  CHECK(bench.ask(kraft::take_heartbeat, {BrokerId{1}, old}).error == Error::kStaleBrokerEpoch);
  // It stays fenced until it has replayed its own registration.
  CHECK(bench.ask(kraft::take_heartbeat, {BrokerId{1}, bench.fakes[1].epoch, next + -1}).is_fenced);
  CHECK_FALSE(bench.beat(1).is_fenced);
}

TEST_CASE("A stopping leader is released once the others have replayed its hand-over", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  CHECK_FALSE(bench.beat(1, true).should_shut_down);
  CHECK(bench.summary() == "2 / 2,3 / none / none");
  CHECK(bench.propose(brokers({2, 3, 1})) == Error::kIneligibleReplica);
  bench.beat(2);
  bench.beat(3);
  CHECK_FALSE(bench.beat(1, true).should_shut_down);
  bench.beat(4);
  CHECK(bench.beat(1, true).should_shut_down);
  CHECK(bench.image().registration(BrokerId{1})->is_fenced);
}

TEST_CASE("A decision that is never committed is not answered as done, and not reported",
          "[kraft]") {
  ControllerBench bench;
  const EventId before = bench.world.journal.latest();
  std::vector<bool> answers;
  const auto answer = [&](bool committed) { answers.push_back(committed); };
  const wire::CreateTopicsRequest request{.topics = {{"t", 1, 1}}};
  const auto create = [&](kraft::ControllerResult& result) {
    static_cast<void>(create_topics(result, request));
  };
  bench.controller.decide(EventId::kNone, create, answer);
  bench.controller.decide(EventId::kNone, create, answer);  // "It exists" has to wait too.
  CHECK(answers.empty());
  bench.log.set_leader(kNoBroker);
  CHECK(answers == std::vector{false, false});

  SECTION("the next leader lacks it") {
    bench.log.truncate();
    bench.log.set_leader(ControllerBench::kController);
    CHECK(bench.event_kinds_since(before) == EventKinds{"metadata-appended"});
    CHECK(bench.create("t", brokers({1})).error == Error::kNone);
  }
  SECTION("the next leader has it") {
    bench.log.commit();
    bench.log.set_leader(ControllerBench::kController);
    CHECK(bench.event_kinds_since(before) == EventKinds{"metadata-appended", "leader-elected"});
    CHECK(bench.create("t", brokers({1})).error == Error::kTopicAlreadyExists);
  }
}

TEST_CASE("A new active controller gives a dead broker a whole new session", "[kraft]") {
  ControllerBench bench;
  bench.fakes[1].beats = false;
  bench.wait(5);
  bench.log.set_leader(ControllerBench::kController);
  bench.wait(5);
  CHECK(bench.image().is_usable(BrokerId{1}));
  bench.wait(2);
  CHECK_FALSE(bench.image().is_usable(BrokerId{1}));
}

TEST_CASE("The KRaft controller checks a leader's proposal of an ISR", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  bench.silence(1);
  const BrokerEpoch earlier = bench.fakes[1].epoch;
  bench.start(1);
  using Proposal = wire::AlterPartitionRequest::Partition;
  const auto with = [](int leader_epoch, int partition_epoch, const BrokerList& isr) {
    return Proposal{0, LeaderEpoch{leader_epoch}, isr, false, PartitionEpoch{partition_epoch}};
  };
  CHECK(bench.propose(1, with(0, 0, brokers({1}))) == Error::kFencedLeaderEpoch);
  CHECK(bench.propose(2, with(2, 1, brokers({2}))) == Error::kNotController);
  CHECK(bench.propose(3, with(1, 1, brokers({2}))) == Error::kInvalidRequest);
  CHECK(bench.propose(2, with(1, 0, brokers({2}))) == Error::kInvalidUpdateVersion);
  CHECK(bench.propose(2, with(1, 1, brokers({3}))) == Error::kInvalidRequest);
  CHECK(bench.propose(2, with(1, 1, brokers({2, 4}))) == Error::kInvalidRequest);
  Proposal stale = with(1, 1, {});
  stale.isr_with_epochs = {{BrokerId{1}, earlier}, {BrokerId{2}}, {BrokerId{3}}};
  CHECK(bench.propose(2, stale) == Error::kIneligibleReplica);
  stale.isr_with_epochs[0].epoch = bench.fakes[1].epoch;
  CHECK(bench.propose(2, stale) == Error::kNone);
  CHECK(bench.summary() == "2 / 1,2,3 / none / none");
}

TEST_CASE("The ISR change that completes a KRaft reassignment also ends it", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2}));
  CHECK(move_to(bench, std::nullopt) == Error::kNoReassignmentInProgress);
  CHECK(move_to(bench, brokers({2, 9})) == Error::kInvalidReplicaAssignment);
  REQUIRE(move_to(bench, brokers({4, 3})) == Error::kNone);
  CHECK(bench.partition().replicas() == brokers({4, 3, 1, 2}));
  CHECK(bench.propose(brokers({1, 2, 3})) == Error::kNone);
  CHECK(bench.state().leader_epoch == LeaderEpoch{0});
  SECTION("it ends") {
    CHECK(bench.propose(brokers({1, 2, 3, 4})) == Error::kNewLeaderElected);
    CHECK(bench.summary() == "4 / 3,4 / none / none");
  }
  SECTION("it is cancelled") {
    CHECK(move_to(bench, std::nullopt) == Error::kNone);
    CHECK(bench.summary() == "1 / 1,2 / none / none");
  }
  CHECK(bench.partition().replicas().size() == 2);
  CHECK_FALSE(bench.partition().assignment.is_moving());
  CHECK(bench.state().leader_epoch == LeaderEpoch{1});
}

TEST_CASE("A fenced broker gets replicas of a new topic, but does not lead them", "[kraft]") {
  ControllerBench bench;
  bench.silence(1);
  CHECK(bench.ask(kraft::create_topics, {.topics = {{"u", 1, 5}}}).topics.at(0).error ==
        Error::kInvalidReplicationFactor);
  CHECK(bench.create("u", brokers({1})).error == Error::kInvalidReplicaAssignment);
  REQUIRE(bench.ask(kraft::create_topics, {.topics = {{"t", 1, 4}}}).topics.at(0).error ==
          Error::kNone);
  CHECK(bench.partition().replicas().back() == BrokerId{1});
  CHECK(bench.state().isr == without(bench.partition().replicas(), BrokerId{1}));
}

TEST_CASE("Stripes use every rack before any rack twice, and share out the lead", "[kraft]") {
  require_property(60, [] {
    const int racks = pick(1, 4);
    std::vector<kraft::Registration> all(static_cast<std::size_t>(racks * pick(1, 4)));
    std::vector<const kraft::Registration*> listed;
    for (kraft::Registration& each : all) {
      const auto id = static_cast<int>(listed.size());
      each.broker = BrokerId{id};
      each.rack = std::to_string(id % racks);
      each.is_fenced = false;
      listed.push_back(&each);
    }
    const int factor = pick(1, static_cast<int>(all.size()) + 1);
    sim::World world(pick(1, 1000));
    std::vector<BrokerList> placed;
    RC_ASSERT(!kraft::place_in_stripes(listed, 2 * std::ssize(all), factor, world.dice, placed));
    std::map<BrokerId, int> leads;
    for (const BrokerList& replicas : placed) {
      ++leads[replicas.front()];
      std::set<int> used;
      for (const BrokerId each : replicas) used.insert(raw(each) % racks);
      RC_ASSERT(std::ssize(used) == std::min(factor, racks));
      RC_ASSERT(std::ssize(std::set(replicas.begin(), replicas.end())) == factor);
    }
    // With several racks and replicas, Kafka too evens out the lead only by chance.
    if (racks > 1 && factor > 1) return;
    for (const auto& [broker, count] : leads) RC_ASSERT(count == 2);
  });
}

TEST_CASE("A snapshot builds the same image as the log, and each record has words", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  bench.create("gone", brokers({4}));
  bench.decide(
      [](auto& result) { static_cast<void>(delete_topics(result, {.names = {"gone"}}, 6)); });
  bench.ask(kraft::give_producer_ids, {BrokerId{4}, bench.fakes[4].epoch});
  move_to(bench, brokers({4, 2, 3}));
  bench.stop(1);
  bench.silence(2);
  bench.silence(3);

  kraft::ClusterImage restored;
  REQUIRE(kraft::replay_snapshot(restored, bench.log.snapshot));
  CHECK(restored.metadata() == bench.image().metadata());
  CHECK(restored.features() == bench.image().features());
  CHECK(restored.registration(BrokerId{1})->is_fenced);

  kraft::ClusterImage replayed;
  std::vector<kraft::AppliedRecord> records;
  for (const raft::Batch& batch : bench.log.committed)
    REQUIRE(replay_batch(replayed, batch, records));
  std::set<std::string> words;
  for (const kraft::AppliedRecord& each : records) words.insert(record_in_words(each));
  CHECK(words.contains("t-0 now has: leader 2 in leader epoch 1; ISR 2,3."));
  CHECK(words.contains("The topic gone is deleted."));
  CHECK(words.contains("Broker 1 is shutting down."));
}

TEST_CASE("A metadata record has Kafka's bytes", "[kraft]") {
  using namespace std::string_literals;
  const std::string feature = "\x01\x0c\x00\x11metadata.version\x00\x21\x00"s;
  CHECK(kraft::encode_entry({kraft::record::FeatureLevel{"metadata.version", 33}}) == feature);
  CHECK(std::get<kraft::record::FeatureLevel>(kraft::decode_entry(feature).value().record).level ==
        33);
  CHECK_FALSE(kraft::decode_entry(feature.substr(0, 10)));
  // Kafka's own sizes for the two kinds of record that fence a leader.
  CHECK(kraft::encode_entry(
            {kraft::record::PartitionChange{.isr = brokers({2, 3}), .leader = BrokerId{2}}})
            .size() == 41);
  CHECK(kraft::encode_entry(
            {kraft::record::BrokerRegistrationChange{.fencing = kraft::record::Fencing::kFence}})
            .size() == 19);
}

}  // namespace
}  // namespace brokerlab::test
