// From what a broker notes of outside clients to their counts in the audit.
#include "lab/explain/audit/outside_clients.h"

#include <algorithm>
#include <random>

#include "lab/explain/audit/retry_finder.h"
#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kFewRuns = 64;

// One partition, of which broker 1 writes leader epoch 0.
struct OutsideBench {
  void acknowledge(std::string_view client, std::int64_t count) {
    tell(client, std::ssize(owners), std::ssize(owners) + count);
    owners.insert(owners.end(), count, std::string(client));
  }

  void tell(std::string_view client, std::int64_t from, std::int64_t to, int broker = 1,
            bool is_read = false) {
    now += Milliseconds(10);
    book.add({.epoch = LeaderEpoch{0},
              .broker = BrokerId{broker},
              .acks = 1,
              .is_read = is_read,
              .client = ClientSeries::Name(client)},
             Offset{from}, Offset{to}, now);
  }

  // The next leader had the offsets below `cut`.
  [[nodiscard]] OutsideAudit audit_with_cut(std::int64_t cut) const {
    LogHistories histories;
    if (cut > 0) histories[0].add_batch(LeaderEpoch{0}, Offset{0}, Offset{cut});
    histories[0].add_batch(LeaderEpoch{1}, Offset{cut}, Offset{cut + 7});
    histories[0].close(BrokerId{2}, Offset{cut + 7});
    return audit_outside_clients(notes, histories, {{0, Offset{cut + 7}}});
  }

  [[nodiscard]] std::int64_t count_of(const std::string& client, std::int64_t from) const {
    return std::count(owners.begin() + from, owners.end(), client);
  }

  void take_turns(int batches, std::mt19937& dice) {
    for (int i = 0; i < batches; ++i) {
      const std::string client = dice() % 2 == 0 ? "a" : "b";
      acknowledge(client, static_cast<std::int64_t>(1 + dice() % 4));
    }
  }

  ClientNotes notes;
  ClientBook book{notes, kFewRuns};
  Instant now;
  std::vector<std::string> owners;  // By offset.
};

TEST_CASE("Wherever a log is cut, a client's loss is exact or is called a lower bound", "[tap]") {
  std::mt19937 dice(GENERATE(1, 2, 3));
  OutsideBench bench;
  bench.take_turns(500, dice);
  CHECK(bench.notes.runs.size() <= kFewRuns);
  int lower_bounds = 0;
  for (std::int64_t cut = 0; cut <= std::ssize(bench.owners); ++cut) {
    CAPTURE(cut);
    const OutsideAudit audit = bench.audit_with_cut(cut);
    REQUIRE(audit.producers.size() == 2);
    for (const OutsideProducer& producer : audit.producers) {
      REQUIRE(producer.acked == bench.count_of(producer.client, 0));
      REQUIRE(producer.lost <= bench.count_of(producer.client, cut));
      if (producer.is_lost_known()) REQUIRE(producer.lost == bench.count_of(producer.client, cut));
      const bool is_recent = cut > std::ssize(bench.owners) - 20;
      if (cut == 0 || is_recent) REQUIRE(producer.is_lost_known());
      lower_bounds += producer.is_lost_known() ? 0 : 1;
    }
  }
  CHECK(lower_bounds > 0);
}

TEST_CASE("One producer's loss is exact however long it has written", "[tap]") {
  OutsideBench bench;
  for (int i = 0; i < 20'000; ++i) bench.acknowledge("a", 1);
  CHECK(bench.notes.runs.size() <= kFewRuns);
  const OutsideAudit audit = bench.audit_with_cut(123);
  REQUIRE(audit.losses.size() == 1);
  CHECK(audit.losses[0].count == 20'000 - 123);
  CHECK(audit.losses[0].from == Offset{123});
  CHECK(audit.losses[0].is_exact);
}

TEST_CASE("A loss stays exact after the broker has cut its log there", "[tap]") {
  std::mt19937 dice(GENERATE(1, 2, 3));
  OutsideBench bench;
  bench.take_turns(50, dice);
  bench.book.note_cut(Uuid{}, 0, Offset{41});
  for (int i = 0; i < 5000; ++i) {  // Other partitions take up all the room.
    bench.book.add({.partition = 1 + i % 30, .acks = 1}, Offset{i}, Offset{i + 1}, bench.now);
  }
  for (const OutsideProducer& producer : bench.audit_with_cut(41).producers) {
    if (producer.client.empty()) continue;
    CHECK(producer.is_lost_known());
    CHECK(producer.lost == bench.count_of(producer.client, 41));
  }
}

TEST_CASE("A record counts once, though two brokers acknowledged it or served it", "[tap]") {
  OutsideBench bench;
  bench.tell("a", 0, 10);
  bench.tell("a", 5, 10, 2);
  bench.tell("a", 2, 4);
  bench.tell("reader", 0, 8, 1, true);
  bench.tell("reader", 3, 9, 2, true);
  const OutsideAudit audit = bench.audit_with_cut(6);
  CHECK(audit.total(&OutsideProducer::acked) == 10);
  CHECK(audit.total(&OutsideProducer::lost) == 4);
  REQUIRE(audit.readers.size() == 1);
  CHECK(audit.readers[0].read == 9);
  CHECK(audit.readers[0].taken_back == 3);
}

TEST_CASE("Ever new client ids share one name, and their writes still count", "[tap]") {
  OutsideBench bench;
  const std::string long_start(500, 'x');
  for (std::size_t i = 0; i < 3 * kClientIdsMax; ++i) {
    bench.acknowledge(long_start + std::to_string(i), 1);
  }
  CHECK(bench.notes.series.size() == kClientIdsMax + 1);
  const OutsideAudit audit = bench.audit_with_cut(0);
  CHECK(audit.total(&OutsideProducer::lost) == 3 * kClientIdsMax);
  CHECK(audit.producers.front().client == kOtherClients);
}

TEST_CASE("A copy is a duplicate only if its first try got no answer", "[tap]") {
  struct Stored {
    const char* value;
    std::int64_t timestamp;
    std::int64_t batch;  // Its base offset.
    bool is_acknowledged;
  };
  const struct {
    const char* story;
    std::vector<Stored> log;
    std::int64_t duplicated;
    bool may_be_more;
  } rows[] = {
      {"all differ", {{"a", 1, 0, false}, {"b", 1, 1, true}}, 0, false},
      {"a retry", {{"a", 1, 0, false}, {"a", 1, 1, true}}, 1, false},
      {"two retries", {{"a", 1, 0, false}, {"a", 1, 1, false}, {"a", 1, 2, true}}, 2, false},
      {"both were acknowledged", {{"a", 1, 0, true}, {"a", 1, 1, true}}, 0, true},
      {"the application sent it again", {{"a", 1, 0, false}, {"a", 2, 1, true}}, 0, true},
      {"equal records in one batch",
       {{"a", 1, 0, false}, {"a", 1, 0, false}, {"a", 1, 2, true}},
       1,
       true},
  };
  for (const auto& row : rows) {
    CAPTURE(row.story);
    OutsideBench bench;
    for (std::int64_t i = 0; i < std::ssize(row.log); ++i) {
      if (row.log[i].is_acknowledged) bench.tell("a", i, i + 1);
    }
    RetryFinder finder(bench.notes);
    for (std::int64_t i = 0; i < std::ssize(row.log); ++i) {
      finder.add(
          0, {.base_offset = Offset{row.log[i].batch}, .leader_epoch = LeaderEpoch{0}},
          {.offset = Offset{i}, .timestamp = row.log[i].timestamp, .value = row.log[i].value});
    }
    OutsideAudit audit = bench.audit_with_cut(std::ssize(row.log));
    finder.report({{0, LogHistory()}}, audit);
    CHECK(audit.total(&OutsideProducer::duplicated) == row.duplicated);
    CHECK(audit.may_have_more_duplicates == row.may_be_more);
  }
}

}  // namespace
}  // namespace brokerlab::lab
