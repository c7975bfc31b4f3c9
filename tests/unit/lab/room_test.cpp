// A room that answers: what it sees at each stage, and its limits.
#include "lab/ui/page/room.h"

#include <fmt/core.h>

#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

struct TestRoom : Room {
  explicit TestRoom(AnswerForm::Kind kind) {
    begin_lesson("=Lesson");
    follow({.kind = Cue::Kind::kQuestion, .line = 7, .text = "Say \"what\"", .form = {kind}});
    const std::string json = projector();
    poll = json.substr(json.find("\"id\":\"") + 6, 32);
  }
  int vote(std::size_t voter, const std::string& answer, const std::string& address = "a") {
    const auto refusal = take({address, fmt::format("{:032x}", voter), poll, answer}, now);
    return refusal ? refusal->status : 200;
  }
  void reveal(const std::string& value) {
    const auto is_right = [value](const std::string& said) { return said == value; };
    follow({.kind = Cue::Kind::kAnswer, .truth = {7, value, is_right}});
  }
  [[nodiscard]] std::string projector() const { return polls_for_projector().at(0).text(); }

  std::string poll;
  Instant now{std::chrono::hours(1)};
};

}  // namespace

TEST_CASE("Votes are limited in number and in rate, for each address", "[lab][room]") {
  TestRoom room(AnswerForm::Kind::kNumber);
  for (std::size_t i = 0; i < kTriesPerAddressMax; ++i) REQUIRE(room.vote(0, "banana") == 400);
  CHECK(room.vote(0, "1") == 429);
  CHECK(room.vote(0, "1", "b") == 200);
  room.now += kTriesPeriod;

  std::size_t voter = 1;
  for (; voter <= kVotesPerAddressMax; ++voter) REQUIRE(room.vote(voter, "1") == 200);
  CHECK(room.vote(voter, "1") == 429);
  for (; voter < kVotesPerPollMax; ++voter)
    REQUIRE(room.vote(voter, "1", std::to_string(voter)) == 200);
  CHECK(room.vote(voter, "1", "c") == 429);
}

TEST_CASE("One voter's words stay off the projector, and stay text in the CSV", "[lab][room]") {
  TestRoom room(AnswerForm::Kind::kText);
  const std::vector<std::string> answers = {"=cmd|x", "@rude", "delete", "delete", "Delete"};
  for (std::size_t i = 0; i < answers.size(); ++i) REQUIRE(room.vote(i, answers[i]) == 200);
  CHECK_FALSE(mentions(room.csv() + room.projector(), "delete"));
  room.close_poll();
  CHECK(mentions(room.projector(), R"([{"label":"delete","votes":3,"right":null},)"
                                   R"({"label":"Other answers","votes":2,"right":null}])"));
  room.reveal("compact");
  CHECK(mentions(room.projector(), R"({"label":"compact","votes":0,"right":true})"));
  room.end_lesson();
  CHECK(mentions(room.csv(), R"("'=Lesson",1,"Say ""what""","'=cmd|x",1,wrong)"));
}

TEST_CASE("A long tally is cut short, but never loses the right answer", "[lab][room]") {
  TestRoom room(AnswerForm::Kind::kNumber);
  for (std::size_t i = 0; i < 10; ++i) REQUIRE(room.vote(i, std::to_string(i)) == 200);
  room.reveal("9");
  CHECK(mentions(room.projector(), R"({"label":"9","votes":1,"right":true},)"
                                   R"({"label":"Other answers","votes":3,"right":false}])"));
}

}  // namespace brokerlab::lab
