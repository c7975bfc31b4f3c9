// The clock, the fault table and the bell.
#include "shm/controls.h"

#include <cmath>
#include <thread>

#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {

TEST_CASE("A frozen clock moves only when stepped, and only forward", "[shm][controls]") {
  const Scratch scratch;
  Controls hand(scratch.folder());
  Controls broker(scratch.folder());
  hand.advance_to(Instant{100h});
  CHECK(broker.now() < Instant{100h});

  const std::uint64_t generation = broker.generation();
  hand.set_frozen(true);
  CHECK(broker.generation() > generation);
  const Instant stopped = broker.now();
  CHECK(hand.now() == stopped);
  CHECK_FALSE(broker.real_duration(1s));
  hand.advance_to(stopped + 5s);
  hand.advance_to(stopped + 1s);
  CHECK(broker.now() == stopped + 5s);
  CHECK(broker.session_now() == stopped + 5s);

  hand.set_frozen(false);
  CHECK(broker.now() > stopped + 5s);
}

TEST_CASE("The clock follows real time at its speed", "[shm][controls]") {
  const Scratch scratch;
  Controls controls(scratch.folder());
  const int speed = GENERATE(1, 4);
  controls.set_speed(speed);
  CHECK(controls.real_duration(4s) == 4s / speed);

  const auto real = std::chrono::steady_clock::now;
  const auto before_start = real();
  const Instant start = controls.now();
  const auto after_start = real();
  std::this_thread::sleep_for(2ms);
  const auto before_end = real();
  const Instant end = controls.now();
  const auto after_end = real();
  CHECK(end - start >= (before_end - after_start) * speed);
  CHECK(end - start <= (after_end - before_start) * speed);

  for (const double absurd : {0.0, -1.0, 1e9, std::nan("")}) {
    CHECK_THROWS_AS(controls.set_speed(absurd), std::runtime_error);
  }
}

TEST_CASE("A change of faults that loses its race runs again", "[shm][controls]") {
  const Scratch scratch;
  Controls slow(scratch.folder());
  Controls quick(scratch.folder());
  int runs = 0;
  REQUIRE(slow.change_faults([&](FaultTable& table) {
    if (++runs == 1) REQUIRE(quick.change_faults([](FaultTable& t) { t.isolate(1, EventId{1}); }));
    table.isolate(2, EventId{2});
  }));
  CHECK(runs == 2);
  CHECK(quick.faults().find_cut(1, kRegistry)->cause == EventId{1});
  CHECK(quick.faults().find_cut(2, kRegistry)->cause == EventId{2});
}

TEST_CASE("A full fault table refuses one more", "[shm][controls]") {
  const Scratch scratch;
  Controls controls(scratch.folder());
  REQUIRE(controls.change_faults([](FaultTable& table) { table.faults.resize(kFaultsMax); }));
  CHECK_FALSE(controls.change_faults([](FaultTable& table) { table.faults.emplace_back(); }));
  CHECK(controls.faults().faults.size() == kFaultsMax);
}

TEST_CASE("Isolation cuts a broker from everyone but itself", "[shm][controls]") {
  FaultTable isolated;
  isolated.isolate(1, kNoCause);
  const std::size_t cuts = isolated.faults.size();
  isolated.isolate(1, kNoCause);
  CHECK(isolated.faults.size() == cuts);

  const auto [opener, acceptor, cut] = GENERATE(table<Party, Party, bool>({
      {1, 2, true},
      {0, 1, true},
      {kClients, 1, true},
      {1, kRegistry, true},
      {1, 1, false},
      {2, 3, false},
      {kClients, 2, false},
  }));
  CHECK((isolated.find_cut(opener, acceptor) != nullptr) == cut);
}

TEST_CASE("A cut has a direction, and peers are only brokers", "[shm][controls]") {
  FaultTable table{.faults = {{.kind = Fault::Kind::kCut, .subject = 1, .target = kPeers},
                              {.kind = Fault::Kind::kSlow, .subject = 2, .target = 1}}};
  CHECK(table.find_cut(1, 2) == &table.faults[0]);
  CHECK(table.find_cut(2, 1) == nullptr);
  CHECK(table.find(Fault::Kind::kSlow, 2) == &table.faults[1]);
  CHECK(table.find(Fault::Kind::kSlow, 1) == nullptr);
  CHECK(table.reaches_registry(1));
  table.outage = true;
  CHECK_FALSE(table.reaches_registry(1));
}

TEST_CASE("A ring wakes a sleeper, whether it comes before the sleep or in it", "[shm][controls]") {
  const Scratch scratch;
  const Controls sleeper(scratch.folder());
  Controls hand(scratch.folder());
  sleeper.wait_for_ring(sleeper.rings(), 1ms);
  for (int round = 0; round < 50; ++round) {
    const std::uint32_t seen = sleeper.rings();
    std::thread thread([&] { sleeper.wait_for_ring(seen, std::nullopt); });
    hand.set_frozen(round % 2 == 0);
    thread.join();
    CHECK(sleeper.rings() != seen);
  }
}

}  // namespace brokerlab::shm::test
