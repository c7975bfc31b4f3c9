// Where a new topic's replicas go, and what it may be called.
#include "brokerd/metadata/placement.h"

#include <set>

#include "brokerd/metadata/topic_name.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

// Brokers from 1 on, with one letter each for the rack. A dot is no rack.
std::vector<BrokerInfo> in_racks(std::string_view racks) {
  std::vector<BrokerInfo> all;
  for (const char rack : racks) {
    all.push_back({.id = static_cast<BrokerId>(all.size() + 1)});
    if (rack != '.') all.back().rack = std::string(1, rack);
  }
  return all;
}

std::string place(std::string_view racks, int count, int factor, PlacementDraws draws = {},
                  int first = 0) {
  std::string text;
  for (const BrokerList& replicas : assign_replicas(in_racks(racks), count, factor, draws, first)) {
    text += (text.empty() ? "" : " ") + to_string(replicas);
  }
  return text;
}

TEST_CASE("Replicas go round the brokers, and each lap shifts the followers", "[brokerd][topics]") {
  CHECK(place("...", 4, 3) == "1,2,3 2,3,1 3,1,2 1,3,2");
  CHECK(place("...", 2, 2, {.start = 2, .shift = 1}) == "3,2 1,3");
  CHECK(place("...", 1, 3, {}, 3) == "1,3,2");
  CHECK(place(".", 2, 1) == "1 1");
  CHECK(place("aabbcc", 3, 3) == "1,3,5 3,5,2 5,2,4");
  CHECK(place("aaab", 2, 2) == "1,4 4,2");
}

TEST_CASE("Replicas take as many racks as they can, and leaders are even", "[brokerd][topics]") {
  require_property(200, [] {
    std::string racks;
    const int size = pick(1, 9);
    while (std::ssize(racks) < size) racks += static_cast<char>('a' + pick(0, 4));
    const std::size_t factor = pick(1, size + 1);
    const std::size_t rack_count = std::set<char>(racks.begin(), racks.end()).size();
    const PlacementDraws draws{std::size_t(pick(0, size)), std::size_t(pick(0, size))};
    std::multiset<BrokerId> leaders;
    for (const BrokerList& replicas :
         assign_replicas(in_racks(racks), 2 * racks.size(), factor, draws)) {
      std::set<char> used;
      for (const BrokerId replica : replicas) used.insert(racks.at(raw(replica) - 1));
      RC_ASSERT((replicas.size() == factor && !check_replica_list(replicas)));
      RC_ASSERT((used.size() == std::min(factor, rack_count)));
      leaders.insert(replicas.front());
    }
    for (const BrokerInfo& broker : in_racks(racks)) RC_ASSERT((leaders.count(broker.id) == 2));
  });
}

TEST_CASE("A topic's name cannot leave the log folder", "[brokerd][topics]") {
  using Names = std::vector<std::string>;
  for (const std::string& name : Names{"a", "Orders.v2_x-1", "...", std::string(249, 'a')}) {
    CHECK(!check_topic_name(name));
  }
  for (const std::string& name : Names{"",
                                       ".",
                                       "..",
                                       "../x",
                                       "a/b",
                                       "a b",
                                       "caf\xc3\xa9",
                                       {'a', '\0'},
                                       std::string(250, 'a')}) {
    CAPTURE(name);
    CHECK(check_topic_name(name).has_value());
  }
  CHECK(!mentions(*check_topic_name("\x1b[2J"), "\x1b"));
  CHECK(names_collide("a.b", "a_b"));
  CHECK(!names_collide("a.b", "a.b"));
  CHECK(!names_collide("a.b", "a-b"));
}

}  // namespace
}  // namespace brokerlab::test
