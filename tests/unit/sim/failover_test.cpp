// The first lesson in memory: three brokers die in turn under a producer and a consumer.
#include "brokerd/wire/produce.h"
#include "lab/sim/clients.h"
#include "tests/catch.h"
#include "tests/unit/brokerd/support.h"

namespace brokerlab::sim {
namespace {

using namespace std::chrono_literals;
using test::brokers;

// Returns the journal.
std::string play_failover(std::uint64_t seed) {
  CAPTURE(seed);
  World world(seed);
  Cluster cluster(world, 3);
  const TopicPartition partition{"orders", 0};
  REQUIRE(cluster.create_topic("orders", {brokers({1, 2, 3})}));
  ModelProducer producer(cluster, partition, "order", wire::kAcksAll);
  const ModelConsumer consumer(cluster, partition);
  const auto soon = [&](const std::function<bool()>& condition) {
    return world.scheduler.run_until(condition, 5s);
  };
  const auto writes_go_on = [&] {
    return soon([&, before = producer.acknowledged().size()] {
      return producer.acknowledged().size() > before + 5;
    });
  };
  REQUIRE(writes_go_on());

  cluster.kill(BrokerId{1});
  world.scheduler.run_for(300ms);
  CHECK(cluster.state(partition)->leader == BrokerId{1});  // Its session has yet to run out.
  REQUIRE(writes_go_on());
  CHECK(cluster.state(partition)->leader == BrokerId{2});
  CHECK(cluster.state(partition)->isr == brokers({2, 3}));

  cluster.kill(BrokerId{2});
  REQUIRE(writes_go_on());
  CHECK(cluster.state(partition)->leader == BrokerId{3});

  cluster.kill(BrokerId{3});
  cluster.start(BrokerId{1});
  world.scheduler.run_for(2s);
  CHECK(cluster.controller() == BrokerId{1});
  CHECK(cluster.state(partition)->leader == kNoBroker);
  CHECK(cluster.state(partition)->isr == brokers({3}));

  cluster.start(BrokerId{2});
  cluster.start(BrokerId{3});
  REQUIRE(writes_go_on());
  CHECK(cluster.state(partition)->leader == BrokerId{3});
  CHECK(cluster.state(partition)->isr.size() == 3);

  producer.finish();
  REQUIRE(soon([&] {
    return producer.has_finished() && consumer.read().size() >= producer.acknowledged().size();
  }));
  CHECK(consumer.read() == Values(producer.acknowledged().begin(), producer.acknowledged().end()));
  return world.chronicle.json_lines();
}

TEST_CASE("A simulated failover loses nothing, and its seed decides its journal", "[sim]") {
  const std::string journal = play_failover(1);
  CHECK(journal.find("leader-elected") != std::string::npos);
  CHECK(play_failover(1) == journal);
  CHECK(play_failover(2) != journal);
}

}  // namespace
}  // namespace brokerlab::sim
