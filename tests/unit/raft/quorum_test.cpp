// Whole quorums in a simulated world. Their records are plain texts, and not metadata.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"
#include "brokerd/kraft/quorum_routes.h"
#include "brokerd/raft/log_reader.h"
#include "lab/backends/sim/world.h"
#include "tests/unit/property.h"

namespace brokerlab::raft {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

constexpr BrokerId kFirst{101}, kSecond{102}, kThird{103}, kObserver{1};

// One process. Its state is the list of all committed texts.
struct TextNode : LogListener {
  TextNode(sim::World& world, sim::Drive& drive, const Options& options)
      : host(world, options.id, drive),
        raft(host.platform(), options,
             [this](const std::string& reason, EventId /*cause*/) { host.exit(failure = reason); }),
        router(host.tap, raft.options().cluster_id),
        server(host.platform(), 1h) {
    raft.add_listener(*this);
    for (api::BoundRoute& route : kraft::quorum_routes(raft, host.tap))
      router.add(std::move(route));
    host.loop.run([&] {
      raft.start(EventId::kNone);
      if (!options.voters.contains(options.id)) return;
      static_cast<void>(server.bind({options.listener, options.voters.at(options.id)}));
      server.serve(std::bind_front(&api::Router::dispatch, &router));
    });
  }
  ~TextNode() override { host.exit(""); }

  void on_commit(const Batch& batch) override {
    texts.insert(texts.end(), batch.values.begin(), batch.values.end());
    end = batch.end;
  }
  void on_snapshot(const Snapshot& snapshot) override {
    texts = snapshot.values;
    end = snapshot.end;
  }
  void on_commits_end() override {
    if (raft.is_snapshot_due()) raft.write_snapshot({end, texts});
  }
  void on_leader_change(BrokerId leader, ControllerEpoch /*epoch*/, EventId /*cause*/) override {
    leads = leader == host.id;
  }

  sim::Host host;
  RaftClient raft;
  api::Router router;
  SocketServer server;
  Texts texts;
  Offset end{0};
  bool leads = false;
  std::string failure;
};

struct TextQuorum {
  explicit TextQuorum(std::uint64_t seed = 1, int voters = 3) : world(seed) {
    for (int rank = 0; rank < voters; ++rank) {
      const BrokerId id{101 + rank};
      world.controller_ports[id] = options.voters[id] = {actor_name(id), 9093};
      world.voters.ids.push_back(raw(id));
      ids.push_back(id);
    }
    ids.push_back(kObserver);
  }

  void start(BrokerId id) {
    Options own = options;
    own.id = id;
    own.stands_first = id == first_leader;
    own.another_stands_first = id != first_leader;
    nodes.erase(id);
    nodes.try_emplace(id, world, drives[id], own);
  }
  void start_all() {
    for (const BrokerId id : ids) {
      if (!nodes.contains(id) || at(id).host.loop.has_ended()) start(id);
    }
  }
  void wipe(BrokerId id) {
    nodes.erase(id);
    drives.erase(id);
  }
  void isolate(BrokerId id) {
    world.change_faults([&](shm::FaultTable& table) { table.isolate(raw(id), EventId{1}); });
  }
  void heal() {
    world.change_faults([](shm::FaultTable& table) { table = {}; });
  }

  TextNode& at(BrokerId id) { return nodes.at(id); }
  BrokerId leader() {
    for (const auto& [id, node] : nodes) {
      if (node.leads && !node.host.loop.has_ended()) return id;
    }
    return kNoBroker;
  }
  void append(BrokerId id, const std::string& text) {
    at(id).host.loop.run([this, id, text] {
      if (at(id).leads) at(id).raft.append({text});
    });
  }
  bool soon(const std::function<bool()>& condition, Duration limit = 30s) {
    return world.scheduler.run_until(condition, limit);
  }
  // Whether every running node comes to have this text.
  bool commit(const std::string& text) {
    if (!soon([&] { return leader() != kNoBroker; })) return false;
    append(leader(), text);
    return soon([&] {
      return std::ranges::all_of(nodes, [&](const auto& each) {
        return !each.second.texts.empty() && each.second.texts.back() == text;
      });
    });
  }
  template <class Kind>
  std::int64_t count() {
    return std::ranges::count_if(world.journal.entries(), [](const auto& entry) {
      return entry.event.what.template is<Kind>();
    });
  }
  LogFiles files(BrokerId id) {
    return {drives[id].list(kLogFolder), [this, id](const auto& name, auto position, auto size) {
              const std::string& bytes = drives[id].files.at(path_in_log_folder(name))->bytes;
              return bytes.substr(std::min<std::size_t>(position, bytes.size()), size);
            }};
  }

  sim::World world;
  Options options{.cluster_id = "cluster"};
  BrokerId first_leader = kFirst;
  BrokerList ids;
  std::map<BrokerId, sim::Drive> drives;
  std::map<BrokerId, TextNode> nodes;
};

TEST_CASE("The chosen voter leads a new quorum at once, though it starts last", "[raft]") {
  TextQuorum quorum(1, GENERATE(2, 3, 5));
  quorum.first_leader = kSecond;
  for (const BrokerId id : without(quorum.ids, kSecond)) quorum.start(id);
  quorum.world.scheduler.run_for(3s);
  quorum.start(kSecond);
  CHECK(quorum.soon([&] { return quorum.leader() == kSecond; }, 20ms));
  CHECK(quorum.commit("a"));
  CHECK(quorum.at(kObserver).raft.epoch() == ControllerEpoch{1});
}

TEST_CASE("A lone voter leads again at once after a restart, in a new epoch", "[raft]") {
  TextQuorum quorum(1, 1);
  quorum.start_all();
  REQUIRE(quorum.commit("a"));
  quorum.start(kFirst);
  CHECK(quorum.soon([&] { return quorum.leader() == kFirst; }, 20ms));
  CHECK(quorum.at(kFirst).raft.epoch() > ControllerEpoch{1});
  CHECK(quorum.at(kFirst).texts == Texts{"a"});
}

TEST_CASE("A leader that stops has a successor without a timeout", "[raft]") {
  TextQuorum quorum;
  quorum.start_all();
  REQUIRE(quorum.commit("a"));
  const bool is_alone = GENERATE(false, true);
  if (is_alone) std::erase_if(quorum.nodes, [](const auto& each) { return each.first != kFirst; });
  bool has_stopped = false;
  TextNode& first = quorum.at(kFirst);
  first.host.loop.run([&] { first.raft.shut_down(EventId::kNone, [&] { has_stopped = true; }); });
  CHECK(
      quorum.soon([&] { return has_stopped && (is_alone || quorum.leader() != kNoBroker); }, 20ms));
}

TEST_CASE("A standby that is cut off for long raises no epoch and records two events", "[raft]") {
  TextQuorum quorum;
  quorum.start_all();
  REQUIRE(quorum.commit("a"));
  const std::size_t events = quorum.world.journal.entries().size();
  quorum.isolate(kThird);
  quorum.world.scheduler.run_for(10min);
  quorum.heal();
  REQUIRE(quorum.commit("b"));
  CHECK(quorum.at(kThird).raft.epoch() == ControllerEpoch{1});
  const auto& entries = quorum.world.journal.entries();
  REQUIRE(entries.size() == events + 2);
  CHECK(entries[events].event.cause == EventId{1});
  CHECK(entries.back().event.what.is<event::ControllerFound>());
}

TEST_CASE("A leader that is cut off resigns, and later drops what it appended", "[raft]") {
  TextQuorum quorum;
  quorum.start_all();
  REQUIRE(quorum.commit("a"));
  LogCursor cursor;
  CHECK(read_log(quorum.files(kFirst), cursor).batches.at(0).leader_change->leader == kFirst);
  quorum.isolate(kFirst);
  quorum.append(kFirst, "never committed");
  const LogNews more = read_log(quorum.files(kFirst), cursor);
  CHECK_FALSE(more.starts_over);
  CHECK(more.batches.size() == 1);

  CHECK(quorum.soon([&] { return !quorum.at(kFirst).leads; }, 3010ms));
  REQUIRE(quorum.soon([&] { return quorum.leader() != kNoBroker; }));
  quorum.heal();
  REQUIRE(quorum.commit("b"));
  CHECK(quorum.at(kFirst).texts == Texts{"a", "b"});
  CHECK(quorum.count<event::MetadataTruncated>() == 1);
  CHECK(read_log(quorum.files(kFirst), cursor).starts_over);
}

TEST_CASE("Snapshots keep the folder small, and bring a wiped node up to date", "[raft]") {
  TextQuorum quorum;
  quorum.options.bytes_between_snapshots = 1000;
  quorum.options.retention_bytes = 8000;
  quorum.start_all();
  for (int round = 0; round < 400; ++round) REQUIRE(quorum.commit(std::to_string(round)));
  std::size_t bytes = 0;
  for (const auto& [path, file] : quorum.drives[kObserver].files) bytes += file->bytes.size();
  CHECK(bytes < 12'000);

  // This text makes the snapshot too large for one piece.
  REQUIRE(quorum.commit(std::string(1'500'000, 'x')));
  quorum.wipe(kThird);
  quorum.start(kThird);
  quorum.start(kObserver);
  REQUIRE(quorum.commit("last"));
  CHECK(quorum.count<event::MetadataSnapshotFetched>() == 1);
  CHECK(quorum.at(kThird).texts.size() == 402);
  CHECK((quorum.at(kObserver).texts == quorum.at(kThird).texts));

  LogCursor cursor;
  const LogNews news = read_log(quorum.files(kThird), cursor, GENERATE(false, true));
  CHECK(news.snapshot.value().values.size() == 401);
  CHECK(news.batches.at(0).batch.values == Texts{"last"});
}

TEST_CASE("A node stops if the leader lacks committed records, and can start again", "[raft]") {
  TextQuorum quorum;
  if (GENERATE(false, true)) quorum.options.bytes_between_snapshots = 1;
  quorum.start_all();
  REQUIRE(quorum.commit("a"));
  quorum.nodes.erase(kThird);
  REQUIRE(quorum.commit("lost"));
  quorum.nodes.erase(kFirst);
  quorum.wipe(kSecond);
  quorum.start(kSecond);
  quorum.start(kThird);
  REQUIRE(quorum.soon([&] { return !quorum.at(kObserver).failure.empty(); }));
  CHECK(test::mentions(quorum.at(kObserver).failure, "Committed metadata has been lost"));
  quorum.start(kObserver);
  REQUIRE(quorum.commit("b"));
  CHECK(quorum.at(kObserver).texts == Texts{"a", "b"});
}

TEST_CASE("A node of another cluster is told so, once", "[raft]") {
  TextQuorum quorum(1, 1);
  quorum.start(kFirst);
  quorum.options.cluster_id = "another";
  quorum.start(kObserver);
  quorum.world.scheduler.run_for(10s);
  CHECK_FALSE(quorum.at(kObserver).raft.find_leader());
  CHECK(quorum.count<event::Warning>() == 1);
  CHECK(test::mentions(quorum.world.journal.entries().back().event.text, "one cluster id"));
}

// Does one thing to one node.
void disturb_quorum(TextQuorum& quorum, sim::Dice& dice) {
  const BrokerId id = dice.one_of(quorum.ids);
  const BrokerId other = dice.one_of(quorum.ids);
  switch (dice.below(8)) {
    case 0:
      quorum.nodes.erase(id);
      return;
    case 1:
      quorum.nodes.erase(id);
      quorum.drives[id].lose_power(&dice);
      return;
    case 2:
      return quorum.isolate(id);
    case 3:
      return quorum.world.change_faults([&](shm::FaultTable& table) {
        table.faults.push_back({.subject = raw(id), .target = raw(other)});
      });
    case 4:
      if (quorum.nodes.contains(id)) quorum.at(id).host.loop.crash_after(dice.below(30));
      return;
    case 5:
      return quorum.heal();
    default:
      return quorum.start_all();
  }
}

TEST_CASE("Under any faults an epoch has one leader, and all nodes commit the same", "[raft]") {
  test::require_property(40, [] {
    const int seed = test::pick(0, 1'000'000'000);
    TextQuorum quorum(seed, 1 + seed % 5);
    sim::Dice& dice = quorum.world.dice;
    quorum.world.latency = {dice.one_of({1ms, 50ms}), 300ms};
    quorum.options.bytes_between_snapshots = dice.one_of({200, 1 << 20});
    quorum.options.retention_bytes = dice.one_of({0, 3000});
    quorum.start_all();

    Texts committed;
    const auto check = [&] {
      for (const auto& [id, node] : quorum.nodes) {
        RC_ASSERT(node.failure == "");
        if (node.host.loop.has_ended()) continue;
        const auto [own, known] = std::ranges::mismatch(node.texts, committed);
        RC_ASSERT(own == node.texts.end() || known == committed.end());
        committed.insert(committed.end(), own, node.texts.end());
      }
    };
    for (int step = 0; step < 60; ++step) {
      for (const auto& [id, node] : quorum.nodes) quorum.append(id, fmt::format("{} {}", id, step));
      quorum.world.scheduler.run_for(dice.up_to(dice.one_of({2ms, 100ms, 4000ms})));
      check();
      disturb_quorum(quorum, dice);
    }
    quorum.heal();
    quorum.nodes.clear();
    quorum.start_all();
    quorum.world.scheduler.run_for(20s);
    RC_ASSERT(quorum.commit("last"));
    check();

    std::set<ControllerEpoch> led;
    for (const JournalEntry& entry : quorum.world.journal.entries()) {
      if (const auto won = entry.event.what.as<event::ControllerElected>())
        RC_ASSERT(led.insert(won->controller_epoch).second);
    }
  });
}

}  // namespace
}  // namespace brokerlab::raft
