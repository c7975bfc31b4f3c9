// Broker 2 follows partitions 0 to 3 of `t`, in a session.
#include "brokerd/replication/fetch_sessions.h"

#include "tests/catch.h"

namespace brokerlab::test {
namespace {

using Indexes = std::vector<std::int32_t>;

struct SessionBench : Clock {
  Instant now() override { return {}; }
  std::int64_t unix_time_ms() override { return 0; }

  SessionBench() {
    sessions.open(full);
    sessions.note_answer(full, {});
  }

  [[nodiscard]] wire::FetchRequest request(std::int32_t epoch, const Indexes& indexes) const {
    wire::FetchRequest made{.replica_id = BrokerId{2},
                            .session_id = epoch > 0 ? full.session_id : 0,
                            .session_epoch = epoch};
    for (const std::int32_t index : indexes) {
      wire::topic_entry(made.topics, "t")
          .partitions.push_back({.index = index, .fetch_offset = Offset{epoch}});
    }
    return made;
  }

  Indexes news(wire::FetchRequest& fetch) {
    sessions.recall(fetch);
    Indexes indexes;
    for (const auto& topic : fetch.topics) {
      for (const auto& asked : topic.partitions) indexes.push_back(asked.index);
    }
    return indexes;
  }

  Purgatory purgatory{*this};
  FetchSessions sessions{purgatory};
  wire::FetchRequest full = request(0, {0, 1, 2, 3});
};

TEST_CASE_METHOD(SessionBench, "A fetch in a session covers only what has news", "[brokerd]") {
  wire::FetchRequest first = request(1, {2});
  REQUIRE(sessions.update(first) == Error::kNone);
  purgatory.changed({"t", 3});
  purgatory.changed({"t", 3});
  purgatory.changed({"other", 0});
  REQUIRE(news(first) == Indexes{2, 3});
  CHECK(first.topics[0].partitions[0].fetch_offset == Offset{1});
  CHECK(first.topics[0].partitions[1].fetch_offset == Offset{0});

  sessions.note_answer(first, {{"t", 3}});
  wire::FetchRequest second = request(2, {0});
  REQUIRE(sessions.update(second) == Error::kNone);
  CHECK(news(second) == Indexes{3, 0});  // The one that went without comes first.
}

TEST_CASE_METHOD(SessionBench, "News in any of its partitions wakes a session", "[brokerd]") {
  wire::FetchRequest waiting = request(1, {});
  REQUIRE(sessions.update(waiting) == Error::kNone);
  bool answered = false;
  purgatory.park({[&] { return !news(waiting).empty(); }, [&] { answered = true; }},
                 {FetchSessions::key_of(BrokerId{2})}, Milliseconds{1});
  REQUIRE(!answered);
  purgatory.changed({"t", 1});
  run_timers_due_by(now());
  CHECK(answered);
}

TEST_CASE_METHOD(SessionBench, "A fetch that does not fit its session is refused", "[brokerd]") {
  CHECK(sessions.update(request(2, {})) == Error::kInvalidFetchSessionEpoch);
  CHECK(sessions.update(request(1, {9})) == Error::kFetchSessionIdNotFound);

  wire::FetchRequest newer = request(0, {1});
  sessions.open(newer);
  CHECK(sessions.update(request(1, {})) == Error::kFetchSessionIdNotFound);
  sessions.note_answer(full, {});  // An abandoned fetch must not use up its successor's news.
  CHECK(news(newer) == Indexes{1});
}

}  // namespace
}  // namespace brokerlab::test
