// Interleavings too narrow for real processes to meet on demand.
#include "brokerd/log/records.h"
#include "brokerd/wire/delete_topics.h"
#include "brokerd/wire/produce.h"
#include "lab/sim/cluster.h"
#include "tests/catch.h"
#include "tests/unit/brokerd/support.h"

namespace brokerlab::sim {
namespace {

using namespace std::chrono_literals;
using test::brokers;

void run_tasks(World& world, int count) {
  static_cast<void>(world.scheduler.run_until([&] { return count-- == 0; }, 1s));
}

void pause_past_session(Cluster& cluster, BrokerId id) {
  cluster.pause(id);
  cluster.world().scheduler.run_for(1s);
  cluster.resume(id);
}

Error write_one(Cluster& cluster, BrokerId leader) {
  const Bytes batch = build_batch({}, {{.value = "x"}});
  const wire::ProduceRequest request{.acks = 1, .topics = {{"t", {{0, batch}}}}};
  return cluster.ask(leader, request).value().topics.at(0).partitions.at(0).error;
}

TEST_CASE("A broker whose session expires again while it registers stays up", "[sim]") {
  for (int tasks = 0; tasks < 10; ++tasks) {
    CAPTURE(tasks);
    World world(1);
    Cluster cluster(world, 1);
    const BrokerId broker{1};
    world.scheduler.run_for(100ms);
    pause_past_session(cluster, broker);
    run_tasks(world, tasks);
    pause_past_session(cluster, broker);
    world.scheduler.run_for(100ms);
    CHECK(cluster.is_running(broker));
    CHECK(cluster.controller() == broker);
  }
}

TEST_CASE("A broker whose session expires during its start still hears of settings", "[sim]") {
  for (int tasks = 0; tasks < 15; ++tasks) {
    CAPTURE(tasks);
    World world(1);
    Cluster cluster(world, 1);
    const BrokerId broker{1};
    run_tasks(world, tasks);
    pause_past_session(cluster, broker);
    REQUIRE(cluster.create_topic("t", {{broker}}));

    const std::string tiny = znode::encode_config({{"max.message.bytes", "1"}});
    const shm::Outcome outcome = world.registry.apply(
        {.ops = {set_node(znode::config(znode::topic_entity("t")), tiny, shm::kAnyVersion),
                 create_node(std::string(znode::kConfigChanges) + "/config_change_0")}});
    REQUIRE(outcome.code == shm::Code::kOk);
    world.scheduler.run_for(100ms);
    CHECK(write_one(cluster, broker) == Error::kMessageTooLarge);
  }
}

TEST_CASE("A late answer about a deleted topic leaves its namesake's ISR alone", "[sim]") {
  World world(1);
  Cluster cluster(world, 3);
  world.scheduler.run_for(100ms);
  const BrokerId controller = cluster.controller();
  const BrokerList replicas = without(brokers({1, 2, 3}), controller);
  const BrokerId leader = replicas[0];
  const TopicPartition partition{"t", 0};
  REQUIRE(cluster.create_topic("t", {replicas}));
  world.scheduler.run_for(100ms);
  world.fabric.cut(replicas[1], leader);
  REQUIRE(write_one(cluster, leader) == Error::kNone);
  REQUIRE(world.scheduler.run_until([&] { return cluster.state(partition)->isr.size() == 1; }, 5s));
  world.fabric.cut(leader, controller);  // The answer is on its way.

  cluster.ask(controller, wire::DeleteTopicsRequest{.topics = {{"t"}}});
  world.scheduler.run_for(100ms);
  REQUIRE(cluster.create_topic("t", {replicas}));
  world.scheduler.run_for(100ms);
  world.fabric.heal();
  world.scheduler.run_for(100ms);
  CHECK(cluster.state(partition)->isr == replicas);
  CHECK(cluster.view(leader)->replicas.at(0).isr == replicas);
}

}  // namespace
}  // namespace brokerlab::sim
