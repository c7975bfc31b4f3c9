// Appending, reading, rolling, truncating and recovering a log.
#include "brokerd/log/checkpoint.h"
#include "lab/cluster/logs.h"
#include "tests/unit/brokerd/log/bench.h"

namespace brokerlab::test {
namespace {

constexpr int kPairBytes = 77;  // A batch of two one-letter records.

Properties two_pairs_per_segment() {
  return {{"log.segment.bytes", std::to_string(2 * kPairBytes)}};
}

// Pair n holds the offsets 2n and 2n + 1, in epoch n, at the times 10n and 10n + 1.
void append_pairs(Bench& bench, int count) {
  for (int n = 0; n < count; ++n) {
    bench.append(batch_of({"a", "b"}, {.base_timestamp = std::int64_t{10} * n}), n);
  }
}

TEST_CASE("A log rolls when full, and reads whole batches from one segment", "[brokerd][log]") {
  Bench bench(two_pairs_per_segment());
  append_pairs(bench, 5);
  CHECK(bench.segment_bases() == "0 4 8");
  const auto pairs_read = [&](int from, int to, int bytes_max, bool at_least_one = false) {
    return double(bench.log().read(Offset{from}, Offset{to}, bytes_max, at_least_one).size()) /
           kPairBytes;
  };
  CHECK(pairs_read(0, 10, 1000) == 2);
  CHECK(pairs_read(3, 10, 1000) == 1);
  CHECK(pairs_read(4, 6, 1000) == 1);
  CHECK(pairs_read(4, 5, 1000) == 0);  // Half of the batch is past the limit.
  CHECK(pairs_read(0, 10, 2 * kPairBytes - 1) == 1);
  CHECK(pairs_read(0, 10, 10) == 0);
  CHECK(pairs_read(0, 10, 10, true) == 1);
  CHECK(pairs_read(10, 10, 1000) == 0);

  CHECK(bench.log().find_time(21)->offset == Offset{5});
  CHECK(bench.log().find_time(22)->offset == Offset{6});
  CHECK(!bench.log().find_time(42));
}

TEST_CASE("Truncation takes whole batches, their epochs and the high watermark", "[brokerd][log]") {
  Bench bench(two_pairs_per_segment());
  append_pairs(bench, 5);
  bench.log().set_high_watermark(Offset{8});
  bench.log().truncate_to(Offset{3});
  CHECK(bench.log().end() == Offset{2});
  CHECK(bench.log().high_watermark() == Offset{2});
  CHECK(bench.segment_bases() == "0");
  CHECK(bench.append(batch_of({"c"}), 7) == Offset{2});
  bench.wait();
  CHECK(bench.file("t-0/leader-epoch-checkpoint") == "0\n2\n0 0\n7 2\n");
}

TEST_CASE("A follower keeps the leader's offsets, and takes nothing damaged", "[brokerd][log]") {
  Bench leader;
  Bench follower;
  append_pairs(leader, 3);
  const Bytes batches = leader.log().read(Offset{0}, Offset{6}, 1000, true);
  const Bytes damaged = Bytes::copy_of(batches.view());
  damaged.data()[2 * kPairBytes - 2] ^= 1;
  CHECK(!follower.log().append_as_follower(damaged));
  CHECK(follower.log().end() == Offset{2});
  CHECK(!follower.log().append_as_follower(batches));  // It has the first one already.
  CHECK(follower.log().append_as_follower(leader.log().read(Offset{2}, Offset{6}, 1000, true)));
  CHECK(follower.segment(0) == leader.segment(0));
  CHECK(follower.log().epochs().format() == leader.log().epochs().format());
}

TEST_CASE("Recovery cuts a torn tail back to the last whole batch", "[brokerd][log]") {
  for (int kept = 0; kept <= 2 * kPairBytes; kept += 7) {
    CAPTURE(kept);
    Bench bench(two_pairs_per_segment());
    append_pairs(bench, 5);
    bench.segment(4).resize(kept);
    bench.start();
    // The later segment goes too, unless nothing was torn off.
    const int pairs = kept == 2 * kPairBytes ? 5 : 2 + kept / kPairBytes;
    CHECK(raw(bench.log().end()) == std::int64_t{2} * pairs);
    CHECK(bench.log().size() == std::int64_t{kPairBytes} * pairs);
    CHECK(bench.log().epochs().latest_epoch().value() == LeaderEpoch{pairs - 1});
  }
}

TEST_CASE("A restart keeps what is past the checkpointed high watermark", "[brokerd][log]") {
  Bench bench(two_pairs_per_segment());
  append_pairs(bench, 5);
  bench.log().set_high_watermark(Offset{4});
  bench.wait(6s);
  bench.log().set_high_watermark(Offset{6});
  CHECK(bench.file("replication-offset-checkpoint") == "0\n1\nt 0 4\n");
  CHECK(bench.file("recovery-point-offset-checkpoint") == "0\n1\nt 0 8\n");

  Offset expected{4};
  SECTION("after a kill") {}
  SECTION("after a clean stop") {
    bench.stop();
    bench.drive.lose_power(&bench.world.dice);
    expected = Offset{6};
  }
  SECTION("with a damaged checkpoint") {
    bench.file("replication-offset-checkpoint").pop_back();
    expected = Offset{0};
  }
  bench.start();
  CHECK(bench.log().high_watermark() == expected);
  CHECK(bench.read_all().size() == 10);
  CHECK(!bench.drive.files.contains(".kafka_cleanshutdown"));
}

TEST_CASE("A checkpoint file is read whole or not at all", "[brokerd][log]") {
  const PartitionOffsets offsets{{{"a-1", 0}, Offset{12}}, {{"b", 7}, Offset{345}}};
  const std::string text = format_offsets(offsets);
  CHECK(text == "0\n2\na-1 0 12\nb 7 345\n");
  CHECK((parse_offsets(text) == offsets));
  CHECK((parse_offsets("0\r\n2\r\na-1 0 12\r\nb 7 345\r\n") == offsets));
  for (std::size_t size = 0; size < text.size(); ++size)
    CHECK(!parse_offsets(text.substr(0, size)));
  for (const char* damaged : {"1\n0\n", "0\n1\na 0\n", "0\n1\na x 1\n", "0\n1\na 0 -1\n"}) {
    CHECK(!parse_offsets(damaged));
  }
}

TEST_CASE("Through any writes, cuts and crashes a log reads as its model", "[brokerd][log]") {
  require_property(60, [] {
    Bench bench({{"log.segment.bytes", std::to_string(pick(100, 600))},
                 {"log.index.interval.bytes", std::to_string(pick(0, 200))}},
                pick(0, 1000));
    Values model;
    std::map<Offset, int> epochs;
    for (int step = 0; step < 40; ++step) {
      const int act = pick(0, 12);
      const Offset somewhere{pick(int(raw(bench.log().start())), int(raw(bench.log().end())) + 1)};
      Offset kept_at_least = bench.log().end();
      if (act < 6) {
        const std::string value = std::to_string(step);
        const Offset offset = bench.append(batch_of({value}), step / 4);
        model[offset] = value;
        epochs[offset] = step / 4;
      } else if (act == 6) {
        bench.log().truncate_to(kept_at_least = somewhere);
        bench.logs().checkpoint_soon();
        bench.wait(10ms);
      } else if (act == 7) {
        bench.log().set_high_watermark(somewhere);
        bench.log().raise_start(somewhere, "DeleteRecords");
      } else if (act == 8) {
        bench.wait(6s);
      } else {
        if (act == 9) bench.stop();
        if (act == 10) {
          // As in Kafka, the recovery point also rises with the log's start, without a sync.
          const Offset synced = bench.log().recovery_point();
          kept_at_least = synced > bench.log().start() ? synced : Offset{0};
          bench.drive.lose_power(&bench.world.dice);
        }
        bench.start();
      }
      RC_ASSERT((bench.log().end() >= kept_at_least && !bench.host->disk.failure()));
      model.erase(model.lower_bound(bench.log().end()), model.end());
      const Values read = bench.read_all();
      RC_ASSERT((read == Values(model.lower_bound(bench.log().start()), model.end())));
      for (const auto& [offset, value] : read) {
        const auto epoch = bench.log().epochs().epoch_at(offset);
        RC_ASSERT((!epoch || *epoch == LeaderEpoch{epochs[offset]}));
      }
    }
  });
}

}  // namespace
}  // namespace brokerlab::test
