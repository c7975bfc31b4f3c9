// Which changes fire which watches.
#include "shm/watches.h"

#include "tests/unit/shm/random_tree.h"

namespace brokerlab::shm::test {

TEST_CASE("A watch fires once, for its own path and kinds of change", "[shm][watches]") {
  using Kind = Notification::Kind;
  const auto [kind, fires_node, fires_children] = GENERATE(table<Kind, bool, bool>({
      {Kind::kCreated, true, false},
      {Kind::kDataChanged, true, false},
      {Kind::kDeleted, true, true},
      {Kind::kChildrenChanged, false, true},
  }));
  Watches watches;
  watches.watch_node("/node");
  watches.watch_node("/node");
  watches.watch_children("/parent");
  CHECK_FALSE(watches.fire({kind, "/node/below"}));
  CHECK(watches.fire({kind, "/node"}) == fires_node);
  CHECK(watches.fire({kind, "/parent"}) == fires_children);
  CHECK_FALSE(watches.fire({kind, "/node"}));
  CHECK_FALSE(watches.fire({kind, "/parent"}));
}

TEST_CASE("A deletion spends both of a node's watches, as does clearing", "[shm][watches]") {
  Watches watches;
  watches.watch_node("/a");
  watches.watch_children("/a");
  SECTION("deleted") { CHECK(watches.fire({Notification::Kind::kDeleted, "/a"})); }
  SECTION("cleared") { watches.clear(); }
  CHECK_FALSE(watches.fire({Notification::Kind::kDataChanged, "/a"}));
  CHECK_FALSE(watches.fire({Notification::Kind::kChildrenChanged, "/a"}));
}

TEST_CASE("Comparing two trees fires the watches that replaying would", "[shm][watches]") {
  require_property(400, [] {
    Tree before;
    grow_at_random(before, 40);
    Tree after = before;
    const std::vector<Notification> changes = grow_at_random(after, 30);
    const bool on_children = below(2) == 1;
    for (const std::string& path : kFewPaths) {
      // A comparison cannot see what came and went.
      const auto deleted = [&](const Notification& change) {
        return change.path == path && change.kind == Notification::Kind::kDeleted;
      };
      const bool went = std::ranges::any_of(changes, deleted);
      if (before.find(path) == nullptr && went) continue;

      Watches replaying;
      on_children ? replaying.watch_children(path) : replaying.watch_node(path);
      Watches comparing = replaying;
      const auto fired = std::ranges::count_if(
          changes, [&](const Notification& change) { return replaying.fire(change); });
      const std::vector<Notification> found = comparing.fire_between(before, after);
      RC_ASSERT(std::ssize(found) == fired);
      RC_ASSERT(std::ranges::any_of(found, deleted) == went);
      RC_ASSERT(comparing.fire_between(before, after).empty());
    }
  });
}

}  // namespace brokerlab::shm::test
