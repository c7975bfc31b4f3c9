// Which records count, by their markers: for the audit, and for a consumer.
#include <catch2/catch.hpp>

#include "lab/cluster/protocol/fetched_records.h"
#include "lab/explain/audit/transaction_tally.h"

namespace brokerlab::lab {
namespace {

BatchHeader batch_of_producer(std::int64_t producer, std::int64_t offset) {
  return {.base_offset = Offset{offset},
          .attributes = BatchHeader::kTransactional,
          .producer_id = producer,
          .producer_epoch = 0,
          .base_sequence = 0};
}

// One run, with two writes in each of two transactions.
Ledger ledger_of_two_transactions() {
  LedgerRun run{.header = {.transactional_id = "shop"}};
  run.writes.resize(4);
  run.transactions = {{0, "first"}, {2, "second"}};
  return {{1, run}};
}

}  // namespace

TEST_CASE("A batch ends as the next marker of its own producer says", "[transactions]") {
  TransactionIndex index;
  index.add(Offset{2}, {.producer_id = 7, .commit = false});
  index.add(Offset{5}, {.producer_id = 7, .commit = true});
  CHECK(index.ending_of(batch_of_producer(7, 0)) == Ending::kAborted);
  CHECK(index.ending_of(batch_of_producer(7, 3)) == Ending::kCommitted);
  CHECK(index.ending_of(batch_of_producer(7, 6)) == Ending::kOpen);
  CHECK(index.ending_of(batch_of_producer(8, 1)) == Ending::kOpen);
  CHECK(index.ending_of({.base_offset = Offset{4}, .producer_id = 7}) == Ending::kNoTransaction);
}

TEST_CASE("An open transaction holds back every later record", "[transactions]") {
  using enum Ending;
  const Ledger empty;
  TransactionTally tally(empty);
  tally.begin(Offset{6}, Offset{6});
  std::int64_t offset = 0;
  for (const Ending ending :
       {kNoTransaction, kAborted, kCommitted, kOpen, kCommitted, kNoTransaction, kNoTransaction})
    tally.add(Offset{offset++}, ending, std::nullopt);
  const TransactionFindings found = tally.findings({});
  CHECK(found.read_committed == 2);
  CHECK(found.held_back == 2);  // The last record is past the high watermark.
  CHECK(std::tuple(found.committed, found.aborted, found.open) == std::tuple(2, 1, 1));
  CHECK(found.has_outside_transactions);
}

TEST_CASE("A transaction is torn if a part is committed and a part never can be",
          "[transactions]") {
  using enum Ending;
  struct Row {
    const char* story;
    Ending first;
    std::optional<Ending> second;  // Nothing if it is lost.
    bool is_torn;
  };
  const Row row = GENERATE(values<Row>({{"whole", kCommitted, kCommitted, false},
                                        {"one marker is late", kCommitted, kOpen, false},
                                        {"one part is aborted", kCommitted, kAborted, true},
                                        {"one part is lost", kCommitted, std::nullopt, true},
                                        {"aborted, and lost", kAborted, std::nullopt, false}}));
  CAPTURE(row.story);
  const Ledger ledger = ledger_of_two_transactions();
  TransactionTally tally(ledger);
  tally.begin(Offset{9}, Offset{9});
  tally.add(Offset{0}, row.first, RecordId{1, 0});
  if (row.second) tally.add(Offset{1}, *row.second, RecordId{1, 1});
  tally.add(Offset{3}, kAborted, RecordId{1, 2});  // This is the next transaction.
  const auto lost = row.second ? std::vector<RecordId>{} : std::vector<RecordId>{{1, 1}};
  CHECK(tally.findings(lost).torn.size() == (row.is_torn ? 1 : 0));
}

TEST_CASE("A consumer skips markers, and the aborted records that it is told of",
          "[transactions]") {
  std::string log;
  const auto write = [&](std::int64_t producer, std::int64_t offset, const char* value) {
    log += build_batch(batch_of_producer(producer, offset),
                       {{.offset = Offset{offset}, .value = value}})
               .view();
  };
  const auto end = [&](std::int64_t producer, std::int64_t offset, bool commit) {
    std::string marker(build_marker({producer, 0, commit, 0}, 0).view());
    stamp_batch(marker.data(), Offset{offset}, LeaderEpoch{0});
    log += marker;
  };
  write(7, 0, "a");
  end(7, 1, true);
  write(7, 2, "b");
  write(8, 3, "c");
  end(7, 4, false);
  write(7, 5, "d");
  end(8, 6, true);
  end(7, 7, true);
  wire::FetchResponse::Partition answer{.records = Bytes::copy_of(log)};
  const auto read = [&] {
    std::string values;
    CHECK(visit_fetched_records(answer, Offset{0}, [&](const Record& record) {
            values += *record.value;
          }) == Offset{8});
    return values;
  };
  CHECK(read() == "abcd");
  answer.aborted_transactions.emplace().push_back({7, Offset{2}});
  CHECK(read() == "acd");
}

TEST_CASE("Only a run that writes in transactions has the ledger's second format",
          "[transactions]") {
  LedgerPosition position{.header = {.transactional_id = "shop"}, .run = 1};
  std::string bytes = encode_run_header(position.header);
  append_entry(bytes, position, {.kind = LedgerEntry::Kind::kTransaction, .label = "7:0:0"});
  CHECK(bytes.starts_with("BLLG\x04"));
  CHECK(encode_run_header({}).starts_with("BLLG\x02"));
  RunDecoder decoder(1, bytes);
  CHECK(decoder.header() == position.header);
  CHECK(decoder.next().value().label == "7:0:0");
  CHECK_FALSE(decoder.next());
}

}  // namespace brokerlab::lab
