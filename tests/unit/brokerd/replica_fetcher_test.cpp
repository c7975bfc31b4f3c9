// Broker 1 follows broker 2, for which the test answers.
#include "brokerd/replication/replica_fetcher.h"

#include "brokerd/events/replica.h"
#include "tests/unit/brokerd/test_broker.h"

namespace brokerlab::test {
namespace {

// It starts in leader epoch 5, with the offsets 0 and 1 of epoch 0, and offset 2 of epoch 3. Its
// high watermark is 2.
struct TestFollower : TestReplicas {
  TestFollower() {
    REQUIRE(assume(role(2, 5)) == Error::kNone);
    answer_fetch({.high_watermark = Offset{0}, .records = stored({"a", "b"}, 0, 0)});
    answer_fetch({.high_watermark = Offset{2}, .records = stored({"c"}, 2, 3)});
  }

  static Bytes stored(const std::vector<std::string>& values, int base, int epoch) {
    Bytes batch = batch_of(values);
    stamp_batch(batch.data(), Offset{base}, LeaderEpoch{epoch});
    return batch;
  }
  // It returns what the fetch asked for.
  wire::FetchRequest::Partition answer_fetch(const wire::FetchResponse::Partition& answer) {
    auto call = two.take<wire::FetchRequest>();
    call.reply({.topics = {{"t", {answer}}}});
    wait();
    return call.request.topics.at(0).partitions.at(0);
  }
  wire::FetchRequest::Partition next_fetch() {
    return two.take<wire::FetchRequest>().request.topics.at(0).partitions.at(0);
  }
  void answer_list_offsets(std::int64_t which, int offset) {
    auto call = two.take<wire::ListOffsetsRequest>();
    CHECK(call.request.topics.at(0).partitions.at(0).timestamp == which);
    call.reply({.topics = {{"t", {{.offset = Offset{offset}}}}}});
    wait();
  }
};

TEST_CASE("A follower's next fetch reports what it has appended", "[brokerd][replication]") {
  TestFollower test;
  CHECK(test.log().high_watermark() == Offset{2});
  const auto asked = test.answer_fetch({.high_watermark = Offset{9}});
  CHECK(asked.fetch_offset == Offset{3});
  CHECK(asked.last_fetched_epoch == LeaderEpoch{3});
  CHECK(asked.current_leader_epoch == LeaderEpoch{5});
  CHECK(test.log().high_watermark() == Offset{3});  // It never passes the follower's own log end.
}

TEST_CASE("A follower truncates where its log diverges", "[brokerd][replication]") {
  TestFollower test;
  test.answer_fetch({.diverging_epoch = {{LeaderEpoch{0}, Offset{7}}}});
  CHECK(test.count_events<event::LogTruncated>() == 1);
  const auto asked = test.next_fetch();
  CHECK(asked.fetch_offset == Offset{2});
  CHECK(asked.last_fetched_epoch == LeaderEpoch{0});
}

TEST_CASE("After a failure, a follower asks the same leader again", "[brokerd][replication]") {
  TestFollower test;
  SECTION("an error") { test.answer_fetch({.error = Error::kNotLeaderOrFollower}); }
  SECTION("a batch that it has already") {
    test.answer_fetch({.records = TestFollower::stored({"x"}, 1, 3)});
  }
  SECTION("the connection ends") {
    test.two.take<wire::FetchRequest>().responder.hang_up("the test wants it.");
    test.wait();
  }
  CHECK(test.next_fetch().fetch_offset == Offset{3});
  CHECK(!test.three.has_request());
}

TEST_CASE("A fenced follower waits for the controller", "[brokerd][replication]") {
  TestFollower test;
  test.answer_fetch({.error = Error::kFencedLeaderEpoch});
  test.wait(60s);
  CHECK(!test.two.has_request());
  CHECK(test.count_events<event::FollowerFenced>() == 1);
  REQUIRE(test.assume(TestFollower::role(2, 6)) == Error::kNone);
  CHECK(test.next_fetch().current_leader_epoch == LeaderEpoch{6});
}

TEST_CASE("A follower that is out of range moves into the leader's log", "[brokerd][replication]") {
  TestFollower test;
  test.answer_fetch({.error = Error::kOffsetOutOfRange});
  SECTION("it is past the end") {
    test.answer_list_offsets(wire::kLatestTimestamp, 2);
    CHECK(test.log().start() == Offset{0});
    CHECK(test.next_fetch().fetch_offset == Offset{2});
  }
  SECTION("it is before the start") {
    test.answer_list_offsets(wire::kLatestTimestamp, 90);
    test.answer_list_offsets(wire::kEarliestTimestamp, 50);
    CHECK(test.log().start() == Offset{50});
    CHECK(test.next_fetch().fetch_offset == Offset{50});
  }
}

TEST_CASE("A follower whose disk has failed does not fetch again", "[brokerd][replication]") {
  TestFollower test;
  test.host.disk.fail("the test wants it");
  test.answer_fetch({.records = TestFollower::stored({"d"}, 3, 5)});
  CHECK(!test.two.has_request());
}

}  // namespace
}  // namespace brokerlab::test
