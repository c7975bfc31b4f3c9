// Posting to the board and reading it.
#include "shm/board.h"

#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {

TEST_CASE("A slot shows its last post, also once the writer is gone", "[shm][board]") {
  const Scratch scratch;
  CHECK_FALSE(read_board(scratch.folder(), 2));
  {
    BoardWriter writer(scratch.folder(), 2);
    writer.mark_stale();
    CHECK_FALSE(read_board(scratch.folder(), 2));
    REQUIRE(writer.post("first"));
    writer.mark_stale();
    CHECK(read_board(scratch.folder(), 2).value().stale);
    REQUIRE(writer.post("second"));
  }
  const BoardWriter silent_successor(scratch.folder(), 2);
  const BoardWriter neighbour(scratch.folder(), 10);
  const Post post = read_board(scratch.folder(), 2).value();
  CHECK(post.payload == "second");
  CHECK(post.number == 2);
  CHECK(post.pid == getpid());
  CHECK_FALSE(post.stale);
  CHECK(board_slots(scratch.folder()) == std::vector<std::int32_t>{2, 10});
}

TEST_CASE("A post may have any size up to the limit", "[shm][board]") {
  const Scratch scratch;
  BoardWriter writer(scratch.folder(), 1);
  for (const std::size_t size : {0UL, 4064UL, 4065UL, 10UL, kPostBytesMax, 100'000UL}) {
    REQUIRE(writer.post(std::string(size, 'x')));
    CHECK(read_board(scratch.folder(), 1).value().payload.size() == size);
  }
  CHECK_FALSE(writer.post(std::string(kPostBytesMax + 1, 'x')));
  CHECK(read_board(scratch.folder(), 1).value().payload.size() == 100'000);
  CHECK(names_in(scratch.home(), "post.").size() == 2);
}

TEST_CASE("Of two writers to one slot, the last to post is shown", "[shm][board]") {
  const Scratch scratch;
  BoardWriter old_writer(scratch.folder(), 1);
  BoardWriter new_writer(scratch.folder(), 1);
  std::uint64_t number = 0;
  for (const char turn : std::string("oonnnooonon")) {
    REQUIRE((turn == 'o' ? old_writer : new_writer).post({&turn, 1}));
    const Post post = read_board(scratch.folder(), 1).value();
    CHECK(post.payload == std::string{turn});
    CHECK(post.number == ++number);
    CHECK(names_in(scratch.home(), "post.").size() <= 2);
  }
}

}  // namespace brokerlab::shm::test
