// Kinds of event as types: what a journal stores of them, and what the compiler demands of readers.
#include <set>

#include "brokerd/events/reader.h"
#include "lab/cluster/journal_line.h"
#include "tests/catch.h"

namespace brokerlab {
namespace {

struct KillCounter {
  using PassedOver = event::Kinds<event::Pause, event::Wipe>;
  void on(const event::Kill& /*event*/) { ++kills; }
  void on(const event::Wipe& /*event*/) {}
  int kills = 0;
};
static_assert(event::DealsWith<KillCounter, event::Kill>);
static_assert(event::DealsWith<KillCounter, event::Pause>);
static_assert(!event::DealsWith<KillCounter, event::Stop>, "neither handled nor passed over");
static_assert(!event::DealsWith<KillCounter, event::Wipe>, "both handled and passed over");

struct UnlistedKind {
  [[maybe_unused]] static constexpr std::string_view kName = "unlisted";
};
static_assert(std::is_convertible_v<event::Kill, EventDetails>);
static_assert(!std::is_convertible_v<UnlistedKind, EventDetails>, "no reader would know of it");
static_assert(!std::is_convertible_v<const char*, EventDetails>);

std::string journal_line(std::string_view kind, std::string_view facts) {
  return R"({"version":1,"id":null,"time_ms":0.0,"actor":"","kind":")" + std::string(kind) +
         R"(","cause":null,"text":"","facts":)" + std::string(facts) + "}";
}

std::string line_of(const EventDetails& what) { return to_json_line({.event = {.what = what}}); }

EventDetails details_in(const std::string& line) {
  return lab::parse_json_line(line).value().event.what;
}

// The event is stored with just these facts in this order, and is the same when it is read again.
template <class Kind>
void check_stored_as(const Kind& kind, std::string_view facts) {
  const std::string line = journal_line(Kind::kName, facts);
  CHECK(line_of(kind) == line);
  CHECK(line_of(details_in(line).as<Kind>().value()) == line);
}

TEST_CASE("A typed event is stored with its facts in their order", "[events]") {
  const BrokerId one{1};
  const BrokerId two{2};
  check_stored_as(event::Kill{}, "{}");
  check_stored_as(
      event::LeaderElected{event::ElectionStrategy::kControlledShutdown,
                           {two, one, LeaderEpoch{4}, {two}, {one, two}}},
      R"({"strategy":"controlled-shutdown","leader":2,"previous_leader":1,"leader_epoch":4,)"
      R"("isr":[2],"replicas":[1,2]})");
  check_stored_as(event::ReassignmentStarted{}, "{}");
  check_stored_as(event::MemberLeft{{3, 1, "m", {"g"}}},
                  R"({"generation":3,"members":1,"member":"m","group":"g"})");
  check_stored_as(event::Split{{{one}, {two}}, {{one}, {two}}},
                  R"({"side_1":[1],"side_2":[2],"openers":[1],"acceptors":[2]})");
  check_stored_as(event::Heal{{one}, true}, R"({"brokers":[1],"everything":1})");
  check_stored_as(event::LoadStopped{"t"}, R"({"topic":"t"})");
  check_stored_as(event::LoadStopped{"t", 0}, R"({"topic":"t","max_size":0})");
}

TEST_CASE("A fact that is missing, or of another type, reads as its default", "[events]") {
  const EventDetails what =
      details_in(journal_line("leader-elected", R"({"strategy":"raft","leader":2,"isr":"all"})"));
  const event::LeaderElected election = what.as<event::LeaderElected>().value();
  CHECK(!election.strategy);
  CHECK(election.change.leader == BrokerId{2});
  CHECK(election.change.isr.empty());
  CHECK(!what.shared<event::PartitionChange>());
  CHECK(!what.as<event::BecameLeader>());
}

TEST_CASE("An event of an unknown kind is kept whole", "[events]") {
  const std::string line = journal_line("voted", R"({"term":7,"group":"g"})");
  CHECK(line_of(details_in(line)) == line);
  CHECK(details_in(line).shared<event::GroupName>().value().group == "g");
}

TEST_CASE("No two kinds of event have the same name", "[events]") {
  []<class... Each>(event::Kinds<Each...> /*all*/) {
    const std::set<std::string_view> names{Each::kName...};
    CHECK(names.size() == sizeof...(Each));
  }(event::AllKinds{});
}

}  // namespace
}  // namespace brokerlab
