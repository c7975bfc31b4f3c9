// Interleavings too narrow for real processes to meet on demand.
#include "brokerd/events/controller.h"
#include "tests/unit/sim/support.h"

namespace brokerlab::sim {
namespace {

using namespace std::chrono_literals;

constexpr BrokerId kOnly{1};

void pause_past_session(TestCluster& test) {
  test.cluster.host(kOnly)->pause();
  test.world.scheduler.run_for(1s);
  test.cluster.host(kOnly)->resume();
}

TEST_CASE("A broker whose session expires again while it registers stays up", "[sim]") {
  for (int tasks = 0; tasks < 10; ++tasks) {
    CAPTURE(tasks);
    TestCluster test({"up --brokers 1 --timing fast"});
    pause_past_session(test);
    test.run_tasks(tasks);
    pause_past_session(test);
    test.world.scheduler.run_for(100ms);
    CHECK(test.cluster.host(kOnly) != nullptr);
    CHECK(test.cluster.image().controller == kOnly);
  }
}

TEST_CASE("A broker whose session expires during its start still hears of settings", "[sim]") {
  for (int tasks = 0; tasks < 15; ++tasks) {
    CAPTURE(tasks);
    // Or a broker that is paused before the registry's first answer would give up and exit.
    TestCluster test(
        {"up --brokers 1 --timing fast --set zookeeper.connection.timeout.ms=60000", "stop 1"});
    test.cluster.start(kOnly);
    test.run_tasks(tasks);
    pause_past_session(test);
    test.play({"settle", "topic create t --assignment 1", "config topic t max.message.bytes=1",
               "fails MESSAGE_TOO_LARGE produce t x"});
  }
}

TEST_CASE("A late answer about a deleted topic leaves its namesake's ISR alone", "[sim]") {
  TestCluster test({"up --timing fast --controller 1", "topic create t --assignment 2:3",
                    "cut 3 2 --one-way", "produce t x --acks 1"});
  const auto has_shrunk = [&] {
    return test.world.journal.entries().back().event.what.is<event::IsrShrunk>();
  };
  REQUIRE(test.world.scheduler.run_until(has_shrunk, 5s));
  cut(test.world, 2, 1);  // The answer is on its way.
  test.play({"topic delete t", "topic create t --assignment 2:3", "heal", "wait 100ms",
             "expect isr:t-0 == 2,3"});
  CHECK(test.cluster.view(BrokerId{2})->replicas.at(0).isr == lab::ids({2, 3}));
}

}  // namespace
}  // namespace brokerlab::sim
