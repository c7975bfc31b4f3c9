// Commits, and the records that hold them.
#include "brokerd/coordinator/group_offsets.h"
#include "tests/unit/coordinator/support.h"

namespace brokerlab::group_test {
namespace {

using namespace std::string_literals;

struct TestOffsets {
  TestHome home;
  std::optional<GroupOffsets> offsets{std::in_place, home, "g", CommittedOffsets{}};
  const TopicPartition partition{"t", 0};
  std::vector<Error> answers;

  void commit(std::int64_t offset) {
    offsets->commit({{partition, {Offset{offset}}}},
                    [this](Error error) { answers.push_back(error); });
  }
  [[nodiscard]] std::int64_t shown() const {
    return offsets->committed().empty() ? -1 : raw(offsets->committed().at(partition).offset);
  }
};

}  // namespace

TEST_CASE_METHOD(TestOffsets, "An offset in a transaction shows only after a commit marker",
                 "[groups][transactions]") {
  offsets->add_pending(1, {{partition, {Offset{7}}}});
  CHECK(offsets->is_pending(partition));
  CHECK(shown() == -1);
  SECTION("it commits") {
    offsets->end_transaction(1, true);
    CHECK(shown() == 7);
  }
  SECTION("it aborts") {
    offsets->end_transaction(1, false);
    CHECK(offsets->empty());
  }
  SECTION("a plain commit has a later record") {
    commit(9);
    home.finish_writes();
    offsets->end_transaction(1, true);
    CHECK(shown() == 9);
  }
  SECTION("another transaction has a later record and an earlier marker") {
    offsets->add_pending(2, {{partition, {Offset{9}}}});
    offsets->end_transaction(2, true);
    offsets->end_transaction(1, true);
    CHECK(shown() == 9);
  }
  CHECK_FALSE(offsets->is_pending(partition));
}

TEST_CASE_METHOD(TestOffsets, "A commit shows only once it is replicated", "[groups]") {
  commit(7);
  CHECK(shown() == -1);
  SECTION("it is") {
    home.finish_writes();
    CHECK(shown() == 7);
  }
  SECTION("a later one is confirmed first") {
    commit(9);
    std::ranges::reverse(home.writes);
    home.finish_writes();
    CHECK(shown() == 9);
  }
  SECTION("it is deleted meanwhile") {
    CHECK(offsets->remove(offsets->partitions()) == 1);
    home.finish_writes();
    CHECK(offsets->empty());
    CHECK(home.log.empty());
  }
  SECTION("the group is unloaded meanwhile") {
    offsets.reset();
    home.finish_writes(Error::kNotLeaderOrFollower);
    CHECK(answers == std::vector{Error::kNotCoordinator});
  }
}

TEST_CASE_METHOD(TestOffsets, "A failed commit gets an error that a consumer can act on",
                 "[groups]") {
  using enum Error;
  for (const auto& [of_write, told] : {std::pair{kNotEnoughReplicas, kCoordinatorNotAvailable},
                                       {kNotEnoughReplicasAfterAppend, kCoordinatorNotAvailable},
                                       {kKafkaStorageError, kNotCoordinator},
                                       {kRequestTimedOut, kRequestTimedOut},
                                       {kRecordListTooLarge, kInvalidCommitOffsetSize}}) {
    commit(7);
    home.finish_writes(of_write);
    CHECK(answers.back() == told);
    CHECK(offsets->empty());
  }
}

TEST_CASE_METHOD(TestOffsets, "The journal is told of a commit that goes back, or fails",
                 "[groups]") {
  for (const std::int64_t offset : {7, 9, 9, 4}) commit(offset);
  home.finish_writes();
  REQUIRE(home.events.size() == 1);
  const auto rewind = home.events[0].what.as<event::OffsetsRewound>().value();
  CHECK(rewind.previous == "t-0:9");
  CHECK(rewind.committed == "t-0:4");

  for (const std::int64_t offset : {11, 12}) commit(offset);
  home.finish_writes(Error::kNotEnoughReplicas);
  REQUIRE(home.events.size() == 2);
  const auto failure = home.events[1].what.as<event::CommitFailed>().value();
  CHECK(failure.error == "COORDINATOR_NOT_AVAILABLE");
  CHECK(failure.offered == "t-0:11");
  CHECK(failure.committed == "t-0:4");
}

TEST_CASE("Offsets are read from an event as they were written", "[groups]") {
  const PartitionOffsets offsets{{{"a-1", 2}, Offset{40}}, {{"b", 0}, kNoOffset}};
  CHECK(format_offset_list(offsets) == "a-1-2:40,b-0:-1");
  CHECK(parse_offset_list(format_offset_list(offsets)) == offsets);
  CHECK(parse_offset_list(",t,t-0,t:1,t-x:1,t-0:,t-99999999999:1").empty());
}

TEST_CASE("The stored records have Kafka's layouts", "[groups]") {
  const std::string seven = "\0\0\0\0\0\0\0\7"s, five = "\0\0\0\0\0\0\0\5"s;
  CHECK(offset_key("g", {"t", 2}) == "\0\1\0\1g\0\1t\0\0\0\2"s);
  CHECK(offset_value({Offset{7}, LeaderEpoch{4}, "m", 5}) ==
        "\0\3"s + seven + "\0\0\0\4\0\1m"s + five);
  CHECK(offset_value({Offset{7}, LeaderEpoch{4}, "m", 5, 7}) ==
        "\0\1"s + seven + "\0\1m"s + five + seven);
  CHECK(group_key("g") == "\0\2\0\1g"s);
  GroupMetadata group{
      .state_since_ms = 5, .generation = 3, .protocol_type = "x", .protocol = "r", .leader = "m"};
  group.members["m"] = {std::nullopt, "k", "h", 1ms, 2ms, knowing({"r"}), Bytes::copy_of("z")};
  CHECK(group_value(group) == "\0\3\0\1x\0\0\0\3\0\1r\0\1m"s + five +
                                  "\0\0\0\1\0\1m\377\377\0\1k\0\1h\0\0\0\2\0\0\0\1"s +
                                  "\0\0\0\1w\0\0\0\1z"s);
}

TEST_CASE("A record that is cut short or of a later version changes nothing", "[groups]") {
  StoredGroups groups;
  const std::string key = offset_key("g", {"t", 0}), value = offset_value({Offset{7}});
  for (std::size_t size = 0; size < value.size(); ++size) {
    CHECK_FALSE(replay_record(groups, key, value.substr(0, size)));
  }
  CHECK_FALSE(replay_record(groups, "\0\3"s + key.substr(2), value));
  CHECK_FALSE(replay_record(groups, key, "\0\4"s + value.substr(2)));
  CHECK_FALSE(replay_record(groups, group_key("g"), value));
  CHECK(groups.empty());
}

}  // namespace brokerlab::group_test
