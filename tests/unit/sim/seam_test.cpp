// The simulated world keeps the promises that brokerd/seam makes to broker logic.
#include "lab/sim/cluster.h"
#include "tests/catch.h"

namespace brokerlab::sim {
namespace {

using namespace std::chrono_literals;

TEST_CASE("A cut stalls the connections of one direction, until the heal", "[sim]") {
  World world(1);
  Drive drive;
  Host opener(world, BrokerId{1}, drive);
  Host acceptor(world, BrokerId{2}, drive);
  const Endpoint at{"somewhere", 1};
  std::unique_ptr<Connection> accepted;
  REQUIRE(!acceptor.network.listen(at, [&](auto connection) { accepted = std::move(connection); }));
  std::unique_ptr<Connection> opened = opener.network.connect(BrokerId{2}, at);
  const auto send = [&](const std::string& text) { opened->send({Bytes::copy_of("size" + text)}); };
  std::string heard;
  const auto listen = [&] {
    accepted->receive([&](const auto& frame) { heard += frame ? frame->view() : "."; });
    world.scheduler.run_for(1s);
    return heard;
  };

  world.fabric.cut(BrokerId{2}, BrokerId{1});
  send("a");
  world.scheduler.run_for(1s);
  CHECK(listen() == "a");

  world.fabric.cut(BrokerId{1}, BrokerId{2});
  send("b");
  send("c");
  opened.reset();
  CHECK(listen() == "a");
  world.fabric.heal();
  CHECK(listen() == "ab");
  CHECK(listen() == "abc");
  CHECK(listen() == "abc.");
}

TEST_CASE("A power cut keeps what was synced, and may tear the rest", "[sim]") {
  std::set<std::string> outcomes;
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    World world(seed);
    Drive drive;
    Host host(world, BrokerId{1}, drive);
    const auto file = host.disk.open("file");
    file->append("ab");
    file->sync();
    file->append("cd");
    drive.lose_power(world.dice);
    outcomes.insert(*host.disk.read_file("file"));
  }
  CHECK(outcomes == std::set<std::string>{"ab", "abc", "abcd"});
}

TEST_CASE("A session ends with a pause or a cut, but not with an outage", "[sim]") {
  World world(1);
  Cluster cluster(world, 2);
  const BrokerId one{1};
  world.scheduler.run_for(1s);
  const BrokerEpoch first = cluster.view(one)->epoch;
  bool expires = true;
  SECTION("pause") { cluster.pause(one); }
  SECTION("cut") { world.registry.cut(one); }
  SECTION("outage") {
    world.registry.begin_outage();
    expires = false;
  }
  world.scheduler.run_for(5s);
  CHECK(cluster.is_registered(one) != expires);
  CHECK(cluster.view(one)->epoch == first);  // It does not know yet.

  cluster.resume(one);
  world.registry.heal();
  world.scheduler.run_for(1s);
  CHECK(cluster.is_registered(one));
  CHECK((cluster.view(one)->epoch != first) == expires);
}

}  // namespace
}  // namespace brokerlab::sim
