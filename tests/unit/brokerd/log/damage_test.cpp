// Every cut and every flipped bit in a log folder: it is recovered or named, and never served.
#include <algorithm>

#include "brokerd/io/sync_ledger.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/cluster/journal_line.h"
#include "lab/cluster/logs.h"
#include "tests/unit/brokerd/log/bench.h"

namespace brokerlab::test {
namespace {

constexpr int kBatches = 8;  // Of two records. Three make a segment, and two an epoch.
constexpr int kBatchBytes = 77;
constexpr Offset kStart{2}, kCommitted{14}, kEnd{16};
constexpr const char* kLastSegment = "t-0/00000000000000000012.log";

struct Sample {
  std::map<std::string, std::string> files;
  std::vector<std::string> batches;  // From the log's start.
};

Properties three_batches_per_segment() {
  return {{"log.segment.bytes", std::to_string(3 * kBatchBytes)},
          {"log.index.interval.bytes", "0"}};
}

// What a follower gets until the log ends, or the broker halts.
std::vector<std::string> batches_served(Bench& bench) {
  std::vector<std::string> batches;
  for (Offset at = bench.log().start(); at < bench.log().end();) {
    const Bytes batch = bench.log().read(at, bench.log().end(), 1, true);
    if (bench.host->disk.failure()) break;
    at = parse_batch_header(batch.view()).value().end_offset();
    batches.emplace_back(batch.view());
  }
  return batches;
}

Sample make_sample(bool clean_stop) {
  Bench bench(three_batches_per_segment());
  for (int n = 0; n < kBatches; ++n) {
    bench.append(batch_of({"a", "b"}, {.base_timestamp = std::int64_t{10} * n}), n / 2);
  }
  bench.log().set_high_watermark(kCommitted);
  bench.log().raise_start(kStart, "DeleteRecords");
  bench.wait(6s);
  Sample sample{.batches = batches_served(bench)};
  if (clean_stop) bench.stop();
  for (const auto& [path, file] : bench.drive.files) sample.files[path] = file->bytes;
  return sample;
}

// A broker that starts on the sample with one file changed, and again after each halt.
struct Restart {
  Restart(const Sample& sample, const std::string& path, const std::string& damaged)
      : bench(three_batches_per_segment()) {
    bench.drive.files.clear();
    for (const auto& [name, bytes] : sample.files) {
      bench.drive.files[name] = std::make_shared<sim::Drive::Contents>();
      bench.file(name) = name == path ? damaged : bytes;
    }
    for (int starts = 0; starts == 0 || bench.host->disk.failure(); ++starts) {
      REQUIRE(starts < 3);
      bench.start();
      served = batches_served(bench);
      ever_served.insert(served.begin(), served.end());
      complaints += bench.host->disk.failure().value_or("");
    }
    for (const auto& entry : bench.world.journal.entries()) complaints += entry.event.text;
  }

  [[nodiscard]] bool names(const std::string& path) const {
    return complaints.find(path) != std::string::npos;
  }

  Bench bench;
  std::vector<std::string> served;  // After the last start.
  std::set<std::string> ever_served;
  std::string complaints;
};

// `judge` gets each damaged copy, and the place of the damage.
void for_each_damage(const std::string& bytes, const auto& judge) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    CAPTURE(at);
    judge(bytes.substr(0, at), at);
    for (int bit = 0; bit < 8; ++bit) {
      CAPTURE(bit);
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(flipped[at] ^ 1 << bit);
      judge(flipped, at);
    }
  }
}

std::string without_epoch(std::string batch) { return batch.erase(12, 4); }

// No checksum covers an epoch. So one that could be true must be believed: it is between those of
// its neighbours, or it is the newest, and the epoch file may not have been written yet.
bool epoch_could_be_true(std::string_view batch, int number, bool clean_stop) {
  const int epoch = raw(parse_batch_header(batch).value().leader_epoch);
  const int lowest = number == 0 ? -1 : (number - 1) / 2;
  const int highest = number + 1 < kBatches ? (number + 1) / 2
                      : clean_stop          ? number / 2
                                            : INT32_MAX;
  return epoch >= lowest && epoch <= highest;
}

TEST_CASE("A damaged segment is named, and served only up to the damage", "[brokerd][damage]") {
  const bool clean_stop = GENERATE(true, false);
  const int first = GENERATE(0, 3, 6);
  const std::string path = "t-0/" + offset_file_name(Offset{std::int64_t{2} * first}, ".log");
  CAPTURE(clean_stop, path);
  const Sample sample = make_sample(clean_stop);
  const std::string& whole = sample.files.at(path);

  for_each_damage(whole, [&](const std::string& damaged, std::size_t at) {
    const Restart restart(sample, path, damaged);
    const int number = first + static_cast<int>(at / kBatchBytes);
    const bool is_cut = damaged.size() < whole.size();
    const std::size_t within = at % kBatchBytes;
    if (!is_cut && within >= 12 && within < 16 &&
        epoch_could_be_true(std::string_view(damaged).substr(at - within), number, clean_stop)) {
      REQUIRE(std::ranges::equal(restart.served, sample.batches, {}, without_epoch, without_epoch));
      return;
    }
    for (const std::string& batch : restart.ever_served) {
      REQUIRE(std::ranges::count(sample.batches, batch) == 1);
    }
    // The first batch is below the log's start. The one before the damage may share the blame.
    REQUIRE(std::ssize(restart.served) >= number - 2);
    REQUIRE(std::equal(restart.served.begin(), restart.served.end(), sample.batches.begin()));
    const bool crash_explains_it = !clean_stop && is_cut && within == 0 && path == kLastSegment;
    REQUIRE((restart.names(path) || crash_explains_it));
  });
}

TEST_CASE("A damaged checkpoint, index or snapshot costs no record", "[brokerd][damage]") {
  const bool clean_stop = GENERATE(true, false);
  const Sample sample = make_sample(clean_stop);
  REQUIRE(sample.files.contains("checkpoint-checksums"));
  for (const auto& file : sample.files) {
    const std::string& path = file.first;
    if (path.ends_with(".log")) continue;
    CAPTURE(clean_stop, path);
    for_each_damage(file.second, [&](const std::string& damaged, std::size_t /*at*/) {
      Restart restart(sample, path, damaged);
      Log& log = restart.bench.log();
      // With its offsets counted as 0, a log shows deleted records again and committed ones later.
      const bool is_as_before = log.start() == kStart && log.high_watermark() == kCommitted;
      const bool counts_as_zero = log.start() <= kStart && log.high_watermark() <= kCommitted;
      REQUIRE((is_as_before || (counts_as_zero && restart.names(path))));
      REQUIRE((log.end() == kEnd && log.max_timestamp() == 71));
      REQUIRE(std::equal(sample.batches.rbegin(), sample.batches.rend(), restart.served.rbegin()));
      for (int offset = 2; offset < 2 * kBatches; ++offset) {
        REQUIRE((log.epochs().epoch_at(Offset{offset}) == LeaderEpoch{offset / 4} &&
                 log.find_time(offset / 2 * 10 + offset % 2).value().offset == Offset{offset}));
      }
    });
  }
}

TEST_CASE("An old segment is checked when it is first read, not at a start", "[brokerd][damage]") {
  Bench bench(three_batches_per_segment());
  for (int n = 0; n < kBatches; ++n) bench.append(batch_of({"a", "b"}));
  bench.stop();
  bench.segment(0)[2 * kBatchBytes - 2] ^= 1;
  bench.start();
  CHECK(bench.log().read(Offset{6}, kEnd, 1000, true).size() == std::size_t{3} * kBatchBytes);
  CHECK(!bench.host->disk.failure());
  SECTION("by offset") { CHECK(bench.log().read(Offset{0}, kEnd, 1000, true).empty()); }
  SECTION("by time") { CHECK(!bench.log().find_time(0)); }
  SECTION("to be truncated") { bench.log().truncate_to(Offset{4}); }
  CHECK(bench.host->disk.failure().value().starts_with(
      "t-0/00000000000000000000.log is damaged near byte 77"));
  bench.start();
  CHECK(bench.log().end() == Offset{2});
}

TEST_CASE("A log ends at a segment that reaches into the last one", "[brokerd][damage]") {
  const Sample sample = make_sample(false);
  const std::string path = "t-0/00000000000000000006.log";
  const Bytes longer = batch_of({"a", "b", "c"});
  stamp_batch(longer.data(), Offset{10}, LeaderEpoch{2});
  const std::string first_two = sample.files.at(path).substr(0, std::size_t{2} * kBatchBytes);
  Restart restart(sample, path, first_two + std::string(longer.view()));
  CHECK(restart.bench.segment_bases() == "0 6");
  CHECK(restart.names(path));
}

TEST_CASE("A lost index does not cost the only batch of the newest epoch", "[brokerd][damage]") {
  Bench bench(three_batches_per_segment());
  for (const int epoch : {0, 0, 0, 1}) bench.append(batch_of({"a", "b"}), epoch);
  bench.stop();
  std::erase_if(bench.drive.files, [](const auto& file) { return file.first.ends_with("index"); });
  bench.start();
  CHECK(bench.log().end() == Offset{8});
}

TEST_CASE("Recovery keeps the start of an epoch that began in a gap", "[brokerd][damage]") {
  Bench bench(Properties{{"log.cleanup.policy", "compact"}});
  for (const int epoch : {0, 2, 2, 2}) bench.append(batch_of({"a", "b"}), epoch);
  bench.wait();
  bench.segment(0).erase(kBatchBytes, kBatchBytes);  // As compaction might.
  bench.start();
  CHECK(bench.log().end() == Offset{8});
  CHECK(bench.log().epochs().end_of(LeaderEpoch{0}, Offset{8}).value().end == Offset{2});
}

TEST_CASE("A stored number that is out of all range is refused", "[brokerd][damage]") {
  CHECK(znode::parse_controller(R"({"brokerid":1})") == BrokerId{1});
  CHECK(!znode::parse_controller(R"({"brokerid":1.5})"));
  CHECK(!znode::parse_reachability(R"({"unreachable":[1e99]})"));

  const auto event_with = [](const std::string& fields) {
    return lab::parse_json_line(R"({"version":1,"id":"e1","actor":"a","kind":"k","cause":null,)"
                                R"("text":"","facts":{},)" +
                                fields + '}');
  };
  CHECK(event_with(R"("time_ms":0.5,"broker":1)"));
  CHECK(!event_with(R"("time_ms":0.5,"broker":1e99)"));
  CHECK(!event_with(R"("time_ms":1e99)"));
  CHECK(event_with(R"("time_ms":0.5,"cause":"e-9")").value().event.cause == EventId::kNone);

  ProducerStates states;
  states.note({.base_offset = Offset{INT64_MAX}, .last_offset_delta = 0, .producer_id = 1});
  CHECK(!ProducerStates::parse(states.format()));
}

TEST_CASE("A crash between any two checkpoint files is not taken for damage", "[brokerd][damage]") {
  for (int changes = 0; changes < 8; ++changes) {
    CAPTURE(changes);
    Bench bench;
    for (int n = 0; n < 3; ++n) bench.append(batch_of({"a", "b"}));
    for (const Offset offset : {Offset{2}, Offset{4}}) {
      bench.log().set_high_watermark(offset);
      bench.log().raise_start(offset, "DeleteRecords");
      bench.logs().checkpoint_soon();
      if (offset == Offset{4}) bench.host->loop.crash_after(changes);
      bench.wait();
    }
    bench.start();
    CHECK(bench.log().high_watermark() >= Offset{2});
    for (const auto& entry : bench.world.journal.entries()) {
      CHECK(entry.event.text.find("count as 0") == std::string::npos);
    }
  }
}

TEST_CASE("Checkpoints of a release that wrote no checksums still count", "[brokerd][damage]") {
  Sample sample = make_sample(true);
  sample.files.erase("checkpoint-checksums");
  Restart restart(sample, "", "");
  CHECK(restart.bench.log().high_watermark() == kCommitted);
  CHECK(restart.complaints.empty());
}

TEST_CASE("A bad line in the sync ledger costs no other line", "[brokerd][damage]") {
  const shm::test::Scratch scratch;
  const std::string path = scratch.folder();
  shm::test::write_file(path, "version 1\nnonsense\n-1 a.log\n5 b.log\n9 c.l");
  io::SyncLedger(path).synced("d.log", 7);
  CHECK(shm::test::read_file(path) == "version 1\n5 b.log\n7 d.log\n");
}

}  // namespace
}  // namespace brokerlab::test
