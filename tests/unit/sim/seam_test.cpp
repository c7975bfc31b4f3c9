// The simulated world keeps the promises that brokerd/seam makes to broker logic.
#include "tests/unit/sim/support.h"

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

  cut(world, 2, 1);
  send("a");
  world.scheduler.run_for(1s);
  CHECK(listen() == "a");

  cut(world, 1, 2);
  send("b");
  send("c");
  opened.reset();
  CHECK(listen() == "a");
  world.change_faults([](shm::FaultTable& table) { table = {}; });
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
    drive.lose_power(&world.dice);
    outcomes.insert(*host.disk.read_file("file"));
  }
  CHECK(outcomes == std::set<std::string>{"ab", "abc", "abcd"});
}

TEST_CASE("A session ends with a pause or a cut, but not with an outage", "[sim]") {
  TestCluster test({"up --brokers 2 --timing fast"});
  const Cluster& cluster = test.cluster;
  const BrokerId one{1};
  const BrokerEpoch first = cluster.view(one)->epoch;
  const std::string fault = GENERATE("pause 1", "isolate 1 --from registry", "outage");
  const bool expires = fault != "outage";
  test.play({fault, "wait 5s"});
  CHECK(cluster.image().brokers.contains(one) != expires);
  CHECK(cluster.view(one)->epoch == first);  // It does not know yet.

  test.play({fault == "pause 1" ? "resume 1" : "heal", "wait 1s"});
  CHECK(cluster.image().brokers.contains(one));
  CHECK((cluster.view(one)->epoch != first) == expires);
}

}  // namespace
}  // namespace brokerlab::sim
