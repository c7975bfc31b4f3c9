// ZooKeeper's rules for znodes, and their encoding.
#include "shm/tree.h"

#include "shm/encoding.h"
#include "tests/unit/shm/random_tree.h"

namespace brokerlab::shm::test {
namespace {

constexpr SessionId kOwner{7};

// Has /a at version 1, /a/b, and /e, which belongs to kOwner.
struct SmallTree {
  SmallTree() {
    REQUIRE(
        tree.apply({.kind = Transaction::Kind::kOpenSession, .session = kOwner}, changes).code ==
        Code::kOk);
    REQUIRE(run({create("/a"), set("/a", "x"), create("/a/b"), ephemeral("/e")}).code == Code::kOk);
    changes.clear();
  }
  Outcome run(std::vector<Op> ops) {
    return tree.apply({.session = kOwner, .ops = std::move(ops), .cause = EventId{5}}, changes);
  }
  Tree tree;
  std::vector<Notification> changes;
};

void collect_paths(const Tree& tree, const std::string& path, std::set<std::string>& paths) {
  paths.insert(path);
  const std::vector<std::string> names = tree.children(path);
  RC_ASSERT(std::ranges::is_sorted(names));
  for (const std::string& name : names) {
    collect_paths(tree, (path == "/" ? "" : path) + '/' + name, paths);
  }
}

}  // namespace

TEST_CASE("An operation is refused with ZooKeeper's error, and changes nothing", "[shm][tree]") {
  const auto [op, error] = GENERATE(table<Op, std::string>({
      {create("/a"), "NodeExists"},
      {create("/"), "NodeExists"},
      {create("/none/x"), "NoNode"},
      {create("/e/x"), "NoChildrenForEphemerals"},
      {set("/none", ""), "NoNode"},
      {set("/a", "", 0), "BadVersion"},
      {check("/a", 2), "BadVersion"},
      {erase("/a/b", 1), "BadVersion"},
      {erase("/a"), "NotEmpty"},
      {erase("/"), "BadArguments"},
      {create(""), "BadArguments"},
      {create("a"), "BadArguments"},
      {create("/a/"), "BadArguments"},
      {create("/a//c"), "BadArguments"},
      {create("/a/.."), "BadArguments"},
      {create("/a/\n"), "BadArguments"},
      {create("/a/\u0085"), "BadArguments"},
      {create("/a/\U0001F600"), "BadArguments"},
      {create("/a/\xff"), "BadArguments"},
      {set("/a", std::string(kNodeBytesMax + 1, 'x')), "BadArguments"},
  }));
  CAPTURE(op.path);
  SmallTree small;
  const Tree before = small.tree;
  const Outcome outcome = small.run({create("/first"), op});
  CHECK(name_of(outcome.code) == error);
  CHECK(outcome.failed_op == 1);
  CHECK(small.tree == before);
  CHECK(small.changes.empty());
}

TEST_CASE("A transaction has a limit of its own", "[shm][tree]") {
  SmallTree small;
  const Op largest = set("/a", std::string(kNodeBytesMax, 'x'));
  CHECK(small.run({largest}).code == Code::kOk);
  CHECK(small.run({largest, largest}).code == Code::kBadArguments);
}

TEST_CASE("Each operation of a multi sees the last, and reports its own stat", "[shm][tree]") {
  SmallTree small;
  const Outcome outcome =
      small.run({set("/a", "y", 1), set("/a", "z", 2), erase("/a/b"), check("/a", 3)});
  REQUIRE(outcome.code == Code::kOk);
  CHECK(outcome.results[0].stat ==
        Stat{2, 3, 2, /*version=*/2, /*cversion=*/1, {}, 0, 0, /*child_count=*/1});
  CHECK(outcome.results[1].stat == Stat{2, 3, 2, 3, 1, {}, 0, 0, 1});
  CHECK(outcome.results[3].stat == Stat{2, 3, 3, 3, 2});
  CHECK(*small.tree.find("/a") == Node{"z", outcome.results[3].stat, EventId{5}});
  CHECK(small.tree.last_zxid() == 3);
}

TEST_CASE("A sequential name counts the children that the parent has ever had", "[shm][tree]") {
  SmallTree small;
  const Outcome outcome = small.run({sequential("/a/n-"), erase("/a/b"), sequential("/a/")});
  REQUIRE(outcome.code == Code::kOk);
  CHECK(outcome.results[0].path == "/a/n-0000000001");
  CHECK(small.tree.children("/a") == std::vector<std::string>{"0000000002", "n-0000000001"});
}

TEST_CASE("Closing a session removes the nodes that it still owns", "[shm][tree]") {
  using Kind = Notification::Kind;
  SmallTree small;
  REQUIRE(small.run({ephemeral("/f"), erase("/f"), create("/f")}).code == Code::kOk);
  small.changes.clear();
  const Transaction close{
      .kind = Transaction::Kind::kCloseSession, .session = kOwner, .cause = EventId{9}};
  REQUIRE(small.tree.apply(close, small.changes).code == Code::kOk);
  CHECK(small.tree.children("/") == std::vector<std::string>{"a", "f"});
  CHECK(small.changes == std::vector<Notification>{{Kind::kDeleted, "/e", EventId{9}},
                                                   {Kind::kChildrenChanged, "/", EventId{9}}});
  CHECK(small.run({set("/a", "late")}).code == Code::kSessionExpired);
  CHECK(small.tree.check(close).code == Code::kSessionExpired);
  CHECK(small.tree.check({.ops = {ephemeral("/g")}}).code == Code::kSessionExpired);
}

TEST_CASE("A multi does what its operations would do one by one, or nothing", "[shm][tree]") {
  require_property(300, [] {
    Tree whole;
    grow_at_random(whole, 40);
    const Tree before = whole;
    const Transaction multi{.ops = {random_op(), random_op(), random_op()}};
    std::vector<Notification> changes;
    const Outcome outcome = whole.apply(multi, changes);

    Tree stepwise = before;
    std::vector<Notification> stepwise_changes;
    for (std::size_t i = 0; i < multi.ops.size(); ++i) {
      const Outcome step = stepwise.apply({.ops = {multi.ops[i]}}, stepwise_changes);
      if (step.code != Code::kOk) {
        RC_ASSERT(outcome.code == step.code && outcome.failed_op == i);
        RC_ASSERT(whole == before && changes.empty());
        return;
      }
      if (outcome.code != Code::kOk) continue;
      RC_ASSERT(outcome.results[i].path == step.results[0].path);
      RC_ASSERT(outcome.results[i].stat.version == step.results[0].stat.version);
      RC_ASSERT(outcome.results[i].stat.cversion == step.results[0].stat.cversion);
    }
    RC_ASSERT(outcome.code == Code::kOk && changes == stepwise_changes);
  });
}

TEST_CASE("The tree holds just the nodes that its notifications told of", "[shm][tree]") {
  require_property(200, [] {
    Tree tree;
    std::set<std::string> told{"/"};
    for (const Notification& change : grow_at_random(tree, 80)) {
      if (change.kind == Notification::Kind::kCreated) RC_ASSERT(told.insert(change.path).second);
      if (change.kind == Notification::Kind::kDeleted) RC_ASSERT(told.erase(change.path) == 1U);
    }
    std::set<std::string> reachable;
    collect_paths(tree, "/", reachable);
    RC_ASSERT(reachable == told);
    for (const std::string& path : reachable) {
      const SessionId owner = tree.find(path)->stat.ephemeral_owner;
      RC_ASSERT(owner == kNoSession || tree.sessions().contains(owner));
    }
  });
}

TEST_CASE("Trees and transactions survive encoding, and no part of one decodes", "[shm][tree]") {
  require_property(200, [] {
    Tree tree;
    grow_at_random(tree, 60);
    const std::string snapshot = Snapshot::encode(tree);
    std::optional<Tree> copy = Snapshot::decode(snapshot);
    RC_ASSERT(copy && *copy == tree);
    RC_ASSERT(!Snapshot::decode(snapshot.substr(0, below(static_cast<int>(snapshot.size())))));

    const Transaction transaction = random_transaction();
    const std::string bytes = encode_transaction(transaction);
    std::vector<Notification> changes;
    RC_ASSERT(tree.apply(transaction, changes).code ==
              copy->apply(decode_transaction(bytes).value(), changes).code);
    RC_ASSERT(*copy == tree);
    RC_ASSERT(!decode_transaction(bytes.substr(0, below(static_cast<int>(bytes.size())))));
  });
}

}  // namespace brokerlab::shm::test
