// The registry as several participants in one process see it. The clock is frozen and stepped.
#include "shm/registry.h"

#include <thread>

#include "shm/controls.h"
#include "shm/heartbeat.h"
#include "shm/history.h"
#include "shm/session_table.h"
#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {
namespace {

struct FrozenLab {
  FrozenLab() { controls.set_frozen(true); }
  void pass(Duration span) { controls.advance_to(controls.now() + span); }
  [[nodiscard]] std::vector<std::int64_t> logs() const {
    return numbers_in(scratch.home(), kLogPrefix);
  }
  void roll_over() {
    for (const auto before = logs(); logs() == before;)
      must(one, {set("/", std::string(200, 'x'))});
  }
  // As if its writer died straight after the swap.
  void log_only(const Transaction& transaction) const {
    REQUIRE(History(hub, options.log_bytes).commit(transaction).code == Code::kOk);
  }

  Scratch scratch;
  Options options{.log_bytes = 2048};
  Controls controls{scratch.folder(), options};
  Heartbeat heartbeat{scratch.folder()};
  Registry one{scratch.folder(), options};
  Registry other{scratch.folder(), options};
  Hub hub = open_hub(scratch.folder(), options);
};

}  // namespace

TEST_CASE_METHOD(FrozenLab, "A write is judged on the newest tree", "[shm][registry]") {
  must(one, {create("/a", "first")});
  CHECK(other.tree().find("/a") == nullptr);
  CHECK(other.multi(kNoSession, {create("/a", "second")}, kNoCause).code == Code::kNodeExists);
  CHECK(other.tree().find("/a")->data == "first");
  CHECK(other.tree().last_zxid() == 1);
}

TEST_CASE_METHOD(FrozenLab, "Watches fire in the order of the history", "[shm][registry]") {
  using Kind = Notification::Kind;
  other.watch_node("/a");
  other.watch_node("/b");
  other.watch_children("/");
  REQUIRE(one.multi(kNoSession, {create("/b")}, EventId{1}).code == Code::kOk);
  roll_over();
  REQUIRE(one.multi(kNoSession, {create("/a"), set("/b", "x")}, EventId{2}).code == Code::kOk);
  other.replay();
  CHECK(other.take_notifications() ==
        std::vector<Notification>{{Kind::kCreated, "/b", EventId{1}},
                                  {Kind::kChildrenChanged, "/", EventId{1}},
                                  {Kind::kCreated, "/a", EventId{2}}});
  CHECK(other.take_notifications().empty());
}

TEST_CASE_METHOD(FrozenLab, "A reader that missed generations catches up", "[shm][registry]") {
  using Kind = Notification::Kind;
  must(other, {create("/reborn"), create("/changed"), create("/quiet")});
  for (const char* path : {"/reborn", "/changed", "/quiet", "/new"}) other.watch_node(path);
  roll_over();
  must(one, {erase("/reborn"), create("/reborn")});
  must(one, {create("/new")});
  must(one, {set("/changed", "x")});
  roll_over();
  REQUIRE(logs().size() == 1);

  other.replay();
  CHECK(other.tree() == one.tree());
  CHECK(other.take_notifications() == std::vector<Notification>{{Kind::kDeleted, "/reborn"},
                                                                {Kind::kCreated, "/new"},
                                                                {Kind::kDataChanged, "/changed"}});
}

TEST_CASE_METHOD(FrozenLab, "A multi may be far larger than the log", "[shm][registry]") {
  std::vector<Op> ops(500, sequential("/partition-"));
  ops.push_back(create("/large", std::string(kNodeBytesMax, 'x')));
  must(one, ops);
  CHECK(Registry(scratch.folder()).tree().children("/").size() == 501);
}

TEST_CASE_METHOD(FrozenLab, "A silent session expires at its deadline", "[shm][registry]") {
  const SessionId session = one.open_session("broker-1", 6s);
  must(one, {ephemeral("/controller")}, session);
  pass(4s);
  REQUIRE(heartbeat.beat(session, 6s));
  const Instant deadline = controls.now() + 6s;
  other.blame(session, EventId{77});

  pass(6s - 1ns);
  CHECK(heartbeat.until_next_expiry() == 1ns);
  CHECK(other.sessions().at(0).left == 1ns);
  CHECK(other.expire_overdue().empty());

  pass(1s);
  CHECK_FALSE(heartbeat.beat(session, 6s));
  CHECK(heartbeat.until_next_expiry() == 0s);
  must(one, {set("/controller", "the close is not logged yet")}, session);

  other.replay();
  other.watch_node("/controller");
  const std::vector<Expiry> expired = other.expire_overdue();
  REQUIRE(expired.size() == 1);
  CHECK(expired[0].owner == "broker-1");
  CHECK(expired[0].deadline == deadline);
  CHECK(expired[0].blamed == EventId{77});
  CHECK(other.take_notifications() ==
        std::vector<Notification>{{Notification::Kind::kDeleted, "/controller", expired[0].event}});
  CHECK(one.expire_overdue().empty());
  CHECK(one.multi(session, {set("/", "")}, kNoCause).code == Code::kSessionExpired);
  CHECK_FALSE(heartbeat.until_next_expiry());
}

TEST_CASE_METHOD(FrozenLab, "A clean close removes ephemeral nodes at once", "[shm][registry]") {
  const SessionId session = one.open_session("broker-1", 6s);
  must(one, {ephemeral("/e")}, session);
  one.close_session(session, kNoCause);
  CHECK(other.sessions().empty());
  CHECK(other.tree().find("/e") == nullptr);
  CHECK_FALSE(heartbeat.beat(session, 6s));
}

TEST_CASE_METHOD(FrozenLab, "Session time stands still during an outage", "[shm][registry]") {
  static_cast<void>(one.open_session("broker-1", 6s));
  pass(2s);
  REQUIRE(controls.change_faults([](FaultTable& table) { table.outage = true; }));
  pass(1h);
  CHECK_FALSE(heartbeat.until_next_expiry());
  CHECK(one.expire_overdue().empty());
  REQUIRE(controls.change_faults([](FaultTable& table) { table.outage = false; }));
  CHECK(heartbeat.until_next_expiry() == 4s);
  pass(4s);
  CHECK(one.expire_overdue().at(0).deadline == controls.now());
}

TEST_CASE_METHOD(FrozenLab, "Anyone finishes what a dead participant began", "[shm][registry]") {
  const SessionId session{1};
  log_only({.kind = Transaction::Kind::kOpenSession, .session = session, .opened = {"dead", 1s}});
  CHECK(other.sessions().at(0).left == 1s);

  SECTION("an open") {
    pass(1s);
    CHECK(other.expire_overdue().size() == 1);
  }
  SECTION("an expiry") {
    const DeadlineWord word = DeadlineWord::load(hub, slot_of(session));
    REQUIRE(word.swap_for(hub, slot_of(session), word.in_phase(DeadlineWord::Phase::kExpired)));
    CHECK_FALSE(heartbeat.beat(session, 1s));
    CHECK(other.expire_overdue().size() == 1);
  }
  SECTION("a close") {
    log_only({.kind = Transaction::Kind::kCloseSession, .session = session});
    CHECK(other.expire_overdue().empty());
  }
  CHECK_FALSE(heartbeat.until_next_expiry());
}

TEST_CASE_METHOD(FrozenLab, "A slot's next session is safe from its last", "[shm][registry]") {
  const SessionId first = one.open_session("first", 1s);
  one.blame(first, EventId{3});
  for (std::size_t i = 1; i < kSessionsMax; ++i) static_cast<void>(one.open_session("filler", 1h));
  CHECK(mentions(refusal_of([&] { return one.open_session("extra", 1s); }), "512 sessions"));

  pass(1s);
  const SessionId next = one.open_session("next", 1s);
  REQUIRE(slot_of(next) == slot_of(first));
  CHECK_FALSE(heartbeat.beat(first, 1h));
  one.blame(first, EventId{4});
  pass(1s);
  CHECK(one.expire_overdue().at(0).blamed == kNoCause);
}

TEST_CASE_METHOD(FrozenLab, "Writes ring the bell and heartbeats do not", "[shm][registry]") {
  std::uint32_t rings = controls.rings();
  const auto rang = [&] { return std::exchange(rings, controls.rings()) < controls.rings(); };
  const SessionId session = one.open_session("broker-1", 1s);
  CHECK(rang());
  must(one, {create("/a")});
  CHECK(rang());
  CHECK(heartbeat.beat(session, 1s));
  CHECK(other.expire_overdue().empty());
  CHECK_FALSE(rang());

  --hub->announced_zxid;  // As if the writer had died before it rang.
  CHECK(heartbeat.beat(session, 1s));
  CHECK(rang());
  CHECK(heartbeat.beat(session, 1s));
  CHECK_FALSE(rang());
}

TEST_CASE("A write syncs only when it must", "[shm][registry]") {
  const Scratch scratch;
  Registry registry(scratch.folder());
  const Hub hub = open_hub(scratch.folder(), {});
  const auto unsynced = [&] {
    return registry.tree().last_zxid() - static_cast<Zxid>(hub->synced_zxid.load());
  };
  for (int i = 0; i < kUnsyncedTransactionsMax; ++i) must(registry, {set("/", "")});
  CHECK(unsynced() == kUnsyncedTransactionsMax);
  must(registry, {create(kHostCrashedPath)});
  CHECK(unsynced() == 1);
  must(registry, {erase(kHostCrashedPath)});
  CHECK(unsynced() == 0);

  registry.sync_for_shutdown();
  const std::uint64_t mark = hub->synced_zxid;
  must(registry, {set("/", "")});
  CHECK(hub->synced_zxid == mark + 1);  // The disk no longer says that all was shut down.
  CHECK(unsynced() == 1);
  const std::function<void()> job = Registry(scratch.folder()).sync_job();
  job();
  CHECK(unsynced() == 0);
}

TEST_CASE_METHOD(FrozenLab, "Heartbeats and syncs run on other threads", "[shm][registry]") {
  const SessionId session = one.open_session("broker-1", 1s);
  std::atomic<bool> all_beats_held = true;
  for (int round = 0; round < 20; ++round) {
    const std::jthread pool(one.sync_job());
    const std::jthread beater([&, seen = controls.rings()] {
      controls.wait_for_ring(seen, std::nullopt);
      if (!heartbeat.beat(session, 1s)) all_beats_held = false;
    });
    pass(400ms);
    roll_over();
  }
  CHECK(all_beats_held);
  CHECK(one.expire_overdue().empty());
}

TEST_CASE_METHOD(FrozenLab, "The files are private to their user", "[shm][registry]") {
  roll_over();
  CHECK(fs::status(scratch.folder()).permissions() == fs::perms::owner_all);
  for (const auto& entry : fs::recursive_directory_iterator(scratch.folder())) {
    CAPTURE(entry.path());
    CHECK(static_cast<int>(entry.status().permissions()) == (entry.is_directory() ? 0700 : 0600));
  }
}

}  // namespace brokerlab::shm::test
