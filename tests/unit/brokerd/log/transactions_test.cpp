// Transactions in one log: the last stable offset, the aborted ones, and compaction.
#include "brokerd/log/compaction.h"
#include "tests/unit/brokerd/log/bench.h"

namespace brokerlab::test {
namespace {

// One batch for each segment. A marker may go 5 s after its transaction's last record.
Properties with_small_segments() {
  return {{"log.segment.bytes", "100"},
          {"log.cleanup.policy", "compact"},
          {"log.cleaner.min.cleanable.ratio", "0"},
          {"log.cleaner.delete.retention.ms", "5000"}};
}

void write_in_transaction(Bench& bench, std::int64_t producer, std::string_view key) {
  bench.append(build_batch({.attributes = BatchHeader::kTransactional,
                            .producer_id = producer,
                            .producer_epoch = 0,
                            .base_sequence = 0},
                           {{Offset{0}, 0, key, key}}));
}

void write_end(Bench& bench, std::int64_t producer, bool commit) {
  bench.append(build_marker({producer, 0, commit, 0}, 0));
}

std::int64_t stable_at(Bench& bench, int high_watermark) {
  bench.log().set_high_watermark(Offset{high_watermark});
  return raw(bench.log().last_stable_offset());
}

// "1:0-2" for a transaction of producer 1 from offset 0, whose marker is at offset 2.
std::string aborted_in(Bench& bench, int from = 0, int to = 100) {
  std::string text;
  for (const auto& each : bench.log().aborted().overlapping(Offset{from}, Offset{to})) {
    text += std::to_string(each.producer_id) + ':' + std::to_string(raw(each.first_offset)) + '-' +
            std::to_string(raw(each.marker_offset)) + ' ';
  }
  return text;
}

// One letter for each offset: 'M' for a marker, and '.' for a gap.
std::string after_compaction(Bench& bench) {
  bench.log().set_high_watermark(bench.log().end());
  if (const auto end = Compaction::worthwhile_end(bench.log(), bench.host->loop.ages())) {
    const Compaction round(bench.log(), *end, bench.host->platform(), [] {});
    bench.wait();
  }
  std::string letters(raw(bench.log().end()), '.');
  for (const auto& [offset, value] : bench.read_all())
    letters[raw(offset)] = value.size() == 1 ? value[0] : 'M';
  return letters;
}

TEST_CASE("The last stable offset waits until the oldest transaction's marker is committed",
          "[brokerd][transactions]") {
  Bench bench;
  bench.append(batch_of({"plain"}));
  write_in_transaction(bench, 1, "a");
  write_in_transaction(bench, 2, "b");
  write_end(bench, 1, true);
  CHECK(stable_at(bench, 0) == 0);
  CHECK(stable_at(bench, 3) == 1);
  CHECK(stable_at(bench, 4) == 2);
  CHECK(bench.log().producers().forget_silent_since(INT64_MAX) == 1);  // Not the open one.
  write_end(bench, 2, false);
  CHECK(stable_at(bench, 5) == 5);
}

TEST_CASE("Aborted and open transactions outlast a restart, and follow a truncation",
          "[brokerd][transactions]") {
  Bench bench(with_small_segments());
  write_in_transaction(bench, 1, "a");
  write_in_transaction(bench, 2, "b");
  write_end(bench, 2, false);
  write_end(bench, 1, false);
  write_in_transaction(bench, 3, "c");
  bench.wait();
  SECTION("a kill") {}
  SECTION("a clean stop") { bench.stop(); }
  SECTION("a damaged index") { bench.file("t-0/aborted-transactions")[20] ^= 1; }
  bench.start();
  CHECK(aborted_in(bench) == "2:1-2 1:0-3 ");
  CHECK(aborted_in(bench, 0, 1) == "1:0-3 ");
  CHECK(aborted_in(bench, 4).empty());
  CHECK(stable_at(bench, 5) == 4);

  bench.log().truncate_to(Offset{3});
  CHECK(stable_at(bench, 3) == 0);
  write_end(bench, 1, true);
  bench.start();
  CHECK(aborted_in(bench) == "2:1-2 ");
  CHECK(stable_at(bench, 4) == 4);
  bench.log().delete_below(Offset{3});
  CHECK(aborted_in(bench).empty());
}

TEST_CASE("A marker is refused if its producer or its coordinator has been replaced",
          "[brokerd][transactions]") {
  Bench bench;
  ProducerStates& producers = bench.log().producers();
  const auto error_for = [&](const Marker& marker, bool raises_epoch) {
    return producers.check_marker(marker, raises_epoch).value_or(Refusal{Error::kNone}).error;
  };
  bench.append(build_marker({1, 0, true, 5}, 0));
  CHECK(error_for({1, 0, true, 4}, false) == Error::kTransactionCoordinatorFenced);
  CHECK(error_for({1, 0, true, 5}, true) == Error::kNone);  // A copy that ends nothing.
  write_in_transaction(bench, 1, "a");
  CHECK(error_for({1, 0, true, 5}, false) == Error::kNone);
  CHECK(error_for({1, 0, true, 5}, true) == Error::kInvalidProducerEpoch);
}

TEST_CASE("A marker ends a verification, unless it is of the transaction before",
          "[brokerd][transactions]") {
  const bool raises_epoch = GENERATE(false, true);
  Bench bench;
  BatchHeader batch{.attributes = BatchHeader::kTransactional,
                    .producer_id = 1,
                    .producer_epoch = 0,
                    .base_sequence = 0};
  const VerificationGuard guard =
      bench.log().producers().begin_verification(batch, raises_epoch, 0);
  batch.base_sequence = 1;  // It may not overtake the batch that is being verified.
  CHECK(bench.log().producers().check_sequence(batch));
  write_end(bench, 1, true);
  CHECK(guard.expired() == !raises_epoch);
}

TEST_CASE("Compaction removes aborted records, and a marker some time after its records",
          "[brokerd][transactions]") {
  Bench bench(with_small_segments());
  write_in_transaction(bench, 1, "a");
  write_end(bench, 1, true);
  write_in_transaction(bench, 1, "a");
  write_end(bench, 1, false);
  write_in_transaction(bench, 1, "b");
  write_in_transaction(bench, 1, "b");
  write_in_transaction(bench, 1, "c");
  CHECK(after_compaction(bench) == "aM.Mbbc");  // It stops at the open transaction.
  write_end(bench, 1, true);
  // A batch that ends a segment stays as an empty one, until its segment is merged with the next.
  bench.settings.set_topic_overrides("t", {{"segment.bytes", "10000"}, {"segment.ms", "1"}});
  std::string letters;
  for (int round = 1; round <= 4; ++round) {
    const std::int64_t time = bench.host->loop.unix_time_ms();
    bench.append(build_batch({}, {{Offset{0}, time, "z", "z"}}));
    letters = after_compaction(bench);
    if (round == 2) CHECK(letters.starts_with("aM.M.bcM"));
    bench.wait(6s);
  }
  CHECK(letters.starts_with("aM...bcM"));
  bench.start();
  CHECK(aborted_in(bench).empty());
}

}  // namespace
}  // namespace brokerlab::test
