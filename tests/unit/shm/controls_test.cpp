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

TEST_CASE("A cut reaches a controller's port only as the roles of its ends say",
          "[shm][controls]") {
  const Voters apart{{101, 102}};
  const Voters combined{{1, 2}, true};
  struct Row {
    const Voters& voters;
    std::vector<std::pair<Party, Party>> cuts;
    Party opener;
    Party controller;
    bool reaches;
  };
  const Row rows[] = {
      {apart, {{1, kRegistry}}, 1, 101, false},
      {apart, {{1, kRegistry}}, 2, 101, true},
      {apart, {{1, kPeers}, {kPeers, 1}}, 1, 101, true},
      {apart, {{101, kRegistry}}, 101, 102, false},
      {apart, {{101, kRegistry}}, 102, 101, false},
      {apart, {{101, kRegistry}}, 1, 101, true},
      {apart, {{kPeers, 101}}, 1, 101, false},
      {apart, {{kPeers, 101}}, 102, 101, true},
      {apart, {{kPeers, 101}}, kClients, 101, true},
      {apart, {{kClients, 101}}, kClients, 101, false},
      {apart, {{101, 101}}, 102, 101, false},
      {apart, {{101, 101}}, 101, 102, true},
      {apart, {{101, 102}}, 101, 102, false},
      {apart, {{101, 102}}, 102, 101, true},
      {combined, {{1, kPeers}, {kPeers, 1}}, 1, 2, true},
      {combined, {{1, kPeers}, {kPeers, 1}}, 2, 1, true},
      {combined, {{kPeers, 1}}, 4, 1, true},
      {combined, {{kPeers, 1}, {1, kRegistry}}, 4, 1, false},
      {combined, {{1, kRegistry}}, 2, 1, false},
      {combined, {{1, kRegistry}, {kPeers, 1}, {1, 1}}, 1, 1, true},
  };
  for (const Row& row : rows) {
    FaultTable table;
    for (const auto& [subject, target] : row.cuts)
      table.faults.push_back({.subject = subject, .target = target});
    CAPTURE(&row - rows);
    CHECK(table.reaches_controller(row.opener, row.controller, row.voters) == row.reaches);
  }

  const FaultTable outage{.outage = true};
  CHECK_FALSE(outage.reaches_controller(1, 101, apart));
  CHECK(outage.reaches_controller(102, 101, apart));
  CHECK(outage.reaches_controller(kClients, 101, apart));
  CHECK_FALSE(outage.reaches_controller(1, 1, combined));
}

TEST_CASE("Only the first process to ask reports an event", "[shm][controls]") {
  const Scratch scratch;
  Controls one(scratch.folder());
  Controls other(scratch.folder());
  const EventId early = one.next_event_id();
  const EventId late = one.next_event_id();
  CHECK_FALSE(one.is_first_to_report(EventId{1000}));  // It is from another lab.
  CHECK(one.is_first_to_report(late));
  CHECK_FALSE(other.is_first_to_report(late));
  CHECK_FALSE(other.is_first_to_report(early));

  const EventId unreported = one.next_event_id();
  Controls rebooted(scratch.folder(), {.boot_id = "second"});
  CHECK_FALSE(rebooted.is_first_to_report(unreported));
  CHECK(rebooted.is_first_to_report(rebooted.next_event_id()));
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
