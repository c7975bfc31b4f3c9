// The controller's rules, on a cluster of one partition unless a test adds more.
#include <fmt/core.h>

#include "brokerd/controller/isr_change.h"
#include "brokerd/controller/leader_balance.h"
#include "brokerd/controller/leader_change.h"
#include "brokerd/controller/reassignment.h"
#include "brokerd/controller/topic_lifecycle.h"
#include "brokerd/metadata/placement.h"
#include "brokerd/zookeeper/failover.h"
#include "brokerd/zookeeper/orders.h"
#include "tests/unit/brokerd/support.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

using namespace zookeeper;

// Brokers 1 to 5 are registered. Each method is one event, with a decision of its own.
struct TestController {
  explicit TestController(const BrokerList& replicas = brokers({1, 2, 3}),
                          Properties properties = {})
      : settings(std::move(properties)) {
    for (const BrokerId id : brokers({1, 2, 3, 4, 5}))
      replay(RegisterBrokerRecord{{id, BrokerEpoch{7}}});
    replay(TopicRecord{"t"});
    add_partition(replicas);
  }

  Decision& decide() { return last.emplace(image, cluster, settings); }
  void replay(const MetadataRecord& record) { REQUIRE(image.apply(record)); }
  const PartitionImage& partition(int index = 0) { return *image.find({"t", index}); }
  StopReason stop_of(int id) { return last->stopped_replicas.at(BrokerId{id}).at({"t", 0}); }

  void add_partition(const BrokerList& replicas) {
    REQUIRE(!grow_topic(decide(), "t", image.topics.at("t").partitions.size(), {replicas}));
  }
  void set_leader(int id) {
    LeaderAndIsr changed = *partition().state;
    changed.leader = BrokerId{id};
    replay(LeaderAndIsrRecord{{"t", 0}, changed});
  }
  void die(int id) { on_brokers_failed(decide(), brokers({id})); }
  void come_back(int id) { on_brokers_started(decide(), {{BrokerId{id}, BrokerEpoch{7}}}); }
  wire::ControlledShutdownResponse shut_down(int id, int epoch = 7) {
    return shut_down_broker(decide(), {BrokerId{id}, BrokerEpoch{epoch}});
  }
  Error propose(const BrokerList& isr, int index = 0) {
    const LeaderAndIsr state = *partition(index).state;
    wire::AlterPartitionRequest request{state.leader, BrokerEpoch{7}, {{}}};
    request.topics[0].partitions.push_back(
        {index, state.leader_epoch, isr, false, state.partition_epoch});
    const auto response = change_isrs(decide(), request);
    return response.topics.empty() ? response.error : response.topics[0].partitions[0].error;
  }
  Error elect(wire::ElectionType type, int index = 0) {
    wire::ElectLeadersRequest request{.type = type};
    request.topics.emplace().push_back({"t", {index}});
    return elect_on_request(decide(), request).topics.at(0).partitions.at(0).error;
  }
  Error move_to(std::optional<BrokerList> target) {
    const wire::AlterPartitionReassignmentsRequest request{
        .topics = {{"t", {{0, std::move(target)}}}}};
    return reassign(decide(), request).topics.at(0).partitions.at(0).error;
  }

  // With the leader epoch and the partition epoch.
  std::string state() {
    const LeaderAndIsr& now = *partition().state;
    return fmt::format("leader {} isr {} epochs {}/{}", now.leader, to_string(now.isr),
                       now.leader_epoch, now.partition_epoch);
  }
  std::string replicas() {
    const auto& [all, adding, removing, directories] = partition().assignment;
    return fmt::format("{} adding {} removing {}", to_string(all), to_string(adding),
                       to_string(removing));
  }

  MetadataImage image;
  ClusterState cluster{image};
  Settings settings;
  std::optional<Decision> last;
};

constexpr auto kPreferred = wire::ElectionType::kPreferred;
constexpr auto kUnclean = wire::ElectionType::kUnclean;

TEST_CASE("A new partition's leader is its first live replica", "[brokerd][controller]") {
  CHECK(TestController(brokers({3, 1, 2})).state() == "leader 3 isr 3,1,2 epochs 0/0");
  CHECK(TestController(brokers({9, 2, 1})).state() == "leader 2 isr 2,1 epochs 0/0");
  TestController controller(brokers({9}));
  CHECK(!controller.partition().state);
  controller.come_back(9);
  CHECK(controller.state() == "leader 9 isr 9 epochs 0/0");
}

TEST_CASE("Deaths move the leader, the ISR and the epochs as in Kafka", "[brokerd][controller]") {
  const std::pair<std::vector<int>, std::string> rows[] = {
      {{4}, "leader 1 isr 1,2,3 epochs 0/0"},    {{3}, "leader 1 isr 1,2 epochs 1/1"},
      {{1}, "leader 2 isr 2,3 epochs 1/1"},      {{1, 2}, "leader 3 isr 3 epochs 2/2"},
      {{3, 2, 1}, "leader -1 isr 1 epochs 3/3"}, {{1, 2, 3}, "leader -1 isr 3 epochs 3/3"},
  };
  for (const auto& [deaths, expected] : rows) {
    TestController controller;
    for (const int id : deaths) controller.die(id);
    CHECK(controller.state() == expected);
    CHECK(controller.partition().replicas() == brokers({1, 2, 3}));
  }
}

TEST_CASE("The last member stays in an ISR that names it twice", "[brokerd][controller]") {
  TestController controller;
  REQUIRE(controller.propose(brokers({1, 1})) == Error::kNone);
  controller.die(1);
  CHECK(controller.state() == "leader -1 isr 1,1 epochs 1/2");
}

TEST_CASE("An election goes by the replica list, not by the ISR's order", "[brokerd][controller]") {
  TestController controller;
  REQUIRE(controller.propose(brokers({1, 3, 2})) == Error::kNone);
  controller.die(1);
  CHECK(controller.state() == "leader 2 isr 3,2 epochs 1/2");
}

TEST_CASE("A leader that dies with the controller costs two epochs", "[brokerd][controller]") {
  TestController controller;
  controller.replay(UnregisterBrokerRecord{BrokerId{1}});
  take_over(controller.decide(), false);
  CHECK(controller.state() == "leader 2 isr 2,3 epochs 2/2");
}

TEST_CASE("A broker that returns must earn the ISR, and then the lead", "[brokerd][controller]") {
  TestController controller;
  controller.die(1);
  controller.come_back(1);
  CHECK(controller.state() == "leader 2 isr 2,3 epochs 1/1");
  CHECK(orders_for(*controller.last, {BrokerId{1}}).roles.contains(BrokerId{1}));
  CHECK(controller.elect(kPreferred) == Error::kPreferredLeaderNotAvailable);
  CHECK(controller.propose(brokers({2, 3, 1})) == Error::kNone);
  CHECK(controller.state() == "leader 2 isr 2,3,1 epochs 1/2");
  CHECK(orders_for(*controller.last).roles.empty());
  CHECK(controller.elect(kPreferred) == Error::kNone);
  CHECK(controller.state() == "leader 1 isr 2,3,1 epochs 2/3");
  CHECK(controller.elect(kPreferred) == Error::kElectionNotNeeded);
  CHECK(controller.elect(kPreferred, 1) == Error::kUnknownTopicOrPartition);
}

TEST_CASE("Only an unclean election picks from outside the ISR", "[brokerd][controller]") {
  TestController controller;
  CHECK(controller.elect(kUnclean) == Error::kElectionNotNeeded);
  for (const int id : {3, 2, 1}) controller.die(id);
  CHECK(controller.elect(kUnclean) == Error::kEligibleLeadersNotAvailable);
  controller.come_back(3);
  controller.come_back(2);
  CHECK(controller.state() == "leader -1 isr 1 epochs 3/3");

  SECTION("the last member returns") {
    controller.come_back(1);
    CHECK(controller.state() == "leader 1 isr 1 epochs 4/4");
    CHECK(controller.last->unclean_elections == 0);
  }
  SECTION("an operator asks") {
    CHECK(controller.elect(kUnclean) == Error::kNone);
    CHECK(controller.state() == "leader 2 isr 2 epochs 4/4");
    CHECK(controller.last->unclean_elections == 1);
    CHECK(controller.partition().state->recovering);
    CHECK(controller.propose(brokers({2, 3})) == Error::kNone);
    CHECK(!controller.partition().state->recovering);
  }
  SECTION("the topic allows it") {
    controller.settings.set_topic_overrides("t", {{"unclean.leader.election.enable", "true"}});
    elect_for_leaderless(controller.decide());
    CHECK(controller.state() == "leader 2 isr 2 epochs 4/4");
  }
}

TEST_CASE("A controlled shutdown hands over what it cleanly can", "[brokerd][controller]") {
  TestController controller(brokers({1, 2, 3}), {{"unclean.leader.election.enable", "true"}});
  controller.add_partition(brokers({1}));
  CHECK(controller.shut_down(1, 6).error == Error::kStaleBrokerEpoch);
  CHECK(controller.shut_down(9).error == Error::kUnknownServerError);

  SECTION("a follower is stopped and leaves the ISR") {
    CHECK(controller.shut_down(2).remaining.empty());
    CHECK(controller.state() == "leader 1 isr 1,3 epochs 1/1");
    CHECK(controller.stop_of(2) == StopReason::kOffline);
    CHECK(orders_for(*controller.last).roles.contains(BrokerId{3}));
    CHECK(!orders_for(*controller.last).roles.contains(BrokerId{2}));
    CHECK(controller.propose(brokers({1, 3, 2})) == Error::kIneligibleReplica);
  }
  SECTION("a leader is replaced, except where it is the only replica") {
    CHECK(controller.shut_down(1).remaining.empty());
    CHECK(controller.state() == "leader 2 isr 2,3 epochs 1/1");
    CHECK(controller.partition(1).leader() == BrokerId{1});
  }
  SECTION("the last of an ISR stays") {
    REQUIRE(controller.propose(brokers({1})) == Error::kNone);
    CHECK(controller.shut_down(1).remaining.size() == 1);
    CHECK(controller.state() == "leader 1 isr 1 epochs 0/1");
  }
}

TEST_CASE("An ISR proposal meets Kafka's checks in Kafka's order", "[brokerd][controller]") {
  struct Row {
    const char* story;
    int leader_epoch, partition_epoch;
    BrokerList isr;
    bool recovering;
    Error error;
  };
  // clang-format off
  const Row rows[] = {
      {"a shrink",                 5, 8, brokers({1}),       false, Error::kNone},
      {"an expansion",             5, 8, brokers({1, 2, 4}), false, Error::kNone},
      {"a newer leader epoch",     6, 8, brokers({1}),       false, Error::kNotController},
      {"a newer partition epoch",  4, 9, brokers({1}),       false, Error::kNotController},
      {"a deposed leader",         4, 8, brokers({1, 2}),    false, Error::kFencedLeaderEpoch},
      {"a retry that has worked",  5, 7, brokers({1, 2}),    false, Error::kNone},
      {"an older partition epoch", 5, 7, brokers({2, 1}),    false, Error::kInvalidUpdateVersion},
      {"back to recovering",       5, 8, brokers({1}),       true,  Error::kInvalidRequest},
      {"a dead member",            5, 8, brokers({1, 2, 9}), false, Error::kIneligibleReplica},
  };
  // clang-format on
  TestController controller;
  const LeaderAndIsr state{BrokerId{1}, LeaderEpoch{5}, brokers({1, 2}), PartitionEpoch{8}};
  for (const Row& row : rows) {
    CAPTURE(row.story);
    const wire::AlterPartitionRequest::Partition proposal{0, LeaderEpoch{row.leader_epoch}, row.isr,
                                                          row.recovering,
                                                          PartitionEpoch{row.partition_epoch}};
    CHECK(check_isr_proposal(controller.cluster, state, proposal) == row.error);
  }
  controller.replay(RegisterBrokerRecord{{BrokerId{1}, BrokerEpoch{8}}});
  CHECK(controller.propose(brokers({1})) == Error::kStaleBrokerEpoch);
}

TEST_CASE("Leaders are rebalanced only above the allowed imbalance", "[brokerd][controller]") {
  TestController controller;
  for (int more = 0; more < 3; ++more) controller.add_partition(brokers({1, 2, 3}));
  controller.set_leader(2);  // One of four.
  rebalance_leaders(controller.decide(), 25);
  CHECK(controller.last->records().empty());
  rebalance_leaders(controller.decide(), 24);
  CHECK(controller.last->records().size() == 1);
  CHECK(controller.partition().leader() == BrokerId{1});
}

TEST_CASE("A move grows the replica list, waits for the ISR, then shrinks",
          "[brokerd][controller]") {
  TestController controller;
  REQUIRE(controller.move_to(brokers({4, 5, 3})) == Error::kNone);
  CHECK(controller.replicas() == "4,5,3,1,2 adding 4,5 removing 1,2");
  CHECK(controller.state() == "leader 1 isr 1,2,3 epochs 1/1");
  REQUIRE(controller.propose(brokers({1, 2, 3, 5})) == Error::kNone);
  CHECK(controller.partition().assignment.is_moving());

  SECTION("it finishes") {
    REQUIRE(controller.propose(brokers({1, 2, 3, 5, 4})) == Error::kNone);
    CHECK(controller.replicas() == "4,5,3 adding none removing none");
    CHECK(controller.state() == "leader 4 isr 3,5,4 epochs 4/6");
    CHECK(controller.stop_of(1) == StopReason::kRemoved);
    CHECK(controller.stop_of(2) == StopReason::kRemoved);
  }
  SECTION("it is cancelled") {
    REQUIRE(controller.move_to(std::nullopt) == Error::kNone);
    CHECK(controller.replicas() == "3,1,2 adding none removing none");
    CHECK(controller.partition().state->isr == brokers({1, 2, 3}));
    CHECK(controller.stop_of(5) == StopReason::kRemoved);
  }
  SECTION("another target replaces it") {
    REQUIRE(controller.move_to(brokers({4, 1})) == Error::kNone);
    CHECK(controller.replicas() == "4,1,3,2 adding 4 removing 3,2");
    CHECK(controller.stop_of(5) == StopReason::kRemoved);
  }
}

TEST_CASE("A bad target changes nothing, and a new order keeps the leader",
          "[brokerd][controller]") {
  TestController controller;
  for (const BrokerList& target :
       {brokers({}), brokers({1, 1}), brokers({1, -2}), brokers({1, 9})}) {
    CHECK(controller.move_to(target) == Error::kInvalidReplicaAssignment);
  }
  CHECK(controller.move_to(std::nullopt) == Error::kNoReassignmentInProgress);
  CHECK(controller.state() == "leader 1 isr 1,2,3 epochs 0/0");
  CHECK(controller.move_to(brokers({3, 2, 1})) == Error::kNone);
  CHECK(controller.replicas() == "3,2,1 adding none removing none");
  CHECK(controller.partition().leader() == BrokerId{1});
}

TEST_CASE("The old and the new replicas together keep to the limit", "[brokerd][controller]") {
  BrokerList old_replicas = brokers({1});
  for (int id = 100; old_replicas.size() < kReplicasPerPartitionMax - 1; ++id) {
    old_replicas.push_back(BrokerId{id});
  }
  TestController controller(old_replicas);
  CHECK(controller.move_to(brokers({2, 3})) == Error::kInvalidReplicaAssignment);
  CHECK(controller.partition().replicas() == old_replicas);
  CHECK(controller.move_to(brokers({2})) == Error::kNone);
  CHECK(controller.partition().replicas().size() == kReplicasPerPartitionMax);
}

TEST_CASE("Any failure brings an election where the leader is shutting down",
          "[brokerd][controller]") {
  TestController controller(brokers({1, 2}), {{"unclean.leader.election.enable", "true"}});
  REQUIRE(controller.propose(brokers({1})) == Error::kNone);
  REQUIRE(controller.shut_down(1).remaining.size() == 1);
  controller.come_back(6);
  CHECK(controller.state() == "leader 1 isr 1 epochs 0/1");
  controller.die(5);
  CHECK(controller.state() == "leader 2 isr 2 epochs 1/2");
}

TEST_CASE("A partition that never had a leader gets none by asking or by the balance",
          "[brokerd][controller]") {
  TestController controller;
  controller.replay(PartitionRecord{{"t", 1}, {brokers({1})}});
  controller.set_leader(2);  // One of two.
  rebalance_leaders(controller.decide(), 50);
  CHECK(controller.last->records().empty());
  CHECK(controller.elect(kUnclean, 1) == Error::kEligibleLeadersNotAvailable);
}

TEST_CASE("A topic that is being deleted gets no election", "[brokerd][controller]") {
  TestController controller;
  hide_topics(controller.decide(), {"t"});
  CHECK(controller.elect(kPreferred) == Error::kInvalidTopicException);
}

TEST_CASE("Whatever brokers do, a leader comes from the ISR in a new epoch",
          "[brokerd][controller]") {
  require_property(100, [] {
    TestController controller;
    for (int step = 0; step < 30; ++step) {
      const LeaderAndIsr before = *controller.partition().state;
      const int id = pick(1, 4);
      const int event = pick(0, 5);
      if (!controller.image.brokers.contains(BrokerId{id})) {
        controller.come_back(id);
      } else if (event == 0) {
        controller.die(id);
      } else if (event == 1) {
        controller.shut_down(id);
      } else if (event == 2) {
        controller.elect(kPreferred);
      } else {
        BrokerList isr = without(before.isr, BrokerId{id});
        if (isr == before.isr) isr.push_back(BrokerId{id});
        controller.propose(isr);
      }
      const LeaderAndIsr now = *controller.partition().state;
      const bool has_leader = now.leader != kNoBroker;
      RC_ASSERT(!now.isr.empty());
      RC_ASSERT((has_leader ? contains(now.isr, now.leader)
                            : controller.cluster.online(now.isr).empty()));
      RC_ASSERT((!has_leader || contains(before.isr, now.leader)));
      RC_ASSERT((now.leader == before.leader || now.leader_epoch > before.leader_epoch));
      RC_ASSERT((now == before || now.partition_epoch > before.partition_epoch));
    }
  });
}

}  // namespace
}  // namespace brokerlab::test
