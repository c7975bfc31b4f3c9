// Reading segment files, and comparing the logs of replicas.
#include "lab/explain/audit/comparison.h"

#include <fmt/core.h>

#include "lab/explain/audit/log_files.h"
#include "tests/unit/shm/support.h"

namespace brokerlab::lab {
namespace {

const TopicPartition kCompared{"t", 0};

// `count` records in one batch, whose values are `prefix` and their offset.
std::string batch_of(int base_offset, int count, int epoch, const std::string& prefix = "v") {
  std::deque<std::string> values;
  std::vector<Record> records;
  for (int offset = base_offset; offset < base_offset + count; ++offset) {
    values.push_back(prefix + std::to_string(offset));
    records.push_back({.offset = Offset{offset}, .value = values.back()});
  }
  const BatchHeader header{.base_offset = Offset{base_offset}, .leader_epoch = LeaderEpoch{epoch}};
  return std::string(build_batch(header, records).view());
}

using Segments = std::map<int, std::string>;  // By base offset.

LogComparison compare_segments(const std::vector<Segments>& logs) {
  const shm::test::Scratch scratch;
  std::vector<std::string> log_dirs;
  for (const Segments& segments : logs) {
    log_dirs.push_back(fmt::format("{}/{}", scratch.folder(), log_dirs.size()));
    for (const auto& [base_offset, bytes] : segments) {
      make_folder(log_dirs.back() + "/t-0");
      replace_file(fmt::format("{}/t-0/{:020}.log", log_dirs.back(), base_offset), bytes);
      replace_file(fmt::format("{}/t-0/{:020}.index", log_dirs.back(), base_offset), "other");
    }
  }
  return compare_logs(log_dirs, kCompared);
}

TEST_CASE("Logs are identical wherever they rolled their segments", "[replicas]") {
  const std::string first = batch_of(0, 20, 0);
  const std::string large = batch_of(20, 40, 1, std::string(20'000, 'x'));
  const LogComparison result = compare_segments({{{0, first + large}}, {{0, first}, {20, large}}});
  CHECK(result.identical);
  CHECK(result.divergence == std::nullopt);
  REQUIRE(result.stretches.size() == 2);
  CHECK(result.stretches[0].end == Offset{20});
  CHECK(result.stretches[0].cells[1]->first_value == "v0");
  CHECK(result.stretches[0].cells[1]->last_value == "v19");
  CHECK(result.stretches[1].cells[0]->epoch == LeaderEpoch{1});
}

TEST_CASE("Logs diverge at the first offset that holds different records", "[replicas]") {
  const std::string shared = batch_of(0, 3, 0);
  // The same epoch with other records is what a wiped or power-cut leader can write.
  const std::string rival = GENERATE(batch_of(3, 2, 1), batch_of(3, 2, 0, "w"), batch_of(3, 1, 0));
  const LogComparison result = compare_segments(
      {{{0, shared + batch_of(3, 2, 0)}}, {{0, shared + rival}}, {{0, shared + rival}}});
  CHECK_FALSE(result.identical);
  CHECK(result.divergence == Offset{3});
  REQUIRE(result.stretches.size() == 5);
  CHECK(result.stretches[3].cells[2]->same_as == 1);
}

TEST_CASE("A log that is shorter, starts later or is missing does not diverge", "[replicas]") {
  const std::string head = batch_of(0, 3, 0);
  const std::string tail = batch_of(3, 3, 0);
  const Segments other = GENERATE_COPY(Segments{{0, head}}, Segments{{3, tail}}, Segments{});
  const LogComparison result = compare_segments({{{0, head + tail}}, other});
  CHECK_FALSE(result.identical);
  CHECK(result.divergence == std::nullopt);
}

TEST_CASE("A log ends at its first torn or damaged batch", "[replicas]") {
  const std::string whole = batch_of(0, 3, 0);
  const std::string next = batch_of(3, 3, 0);
  std::string flipped = next;
  flipped.back() ^= 1;
  const std::string rest = GENERATE_COPY(next.substr(0, 5), next.substr(0, next.size() - 1),
                                         flipped, std::string(100, '\0'), whole);
  const std::string later = batch_of(6, 1, 0);
  const LogComparison result = compare_segments({{{0, whole}}, {{0, whole + rest}, {6, later}}});
  CHECK_FALSE(result.identical);
  CHECK(result.logs[1].end == Offset{3});
  CHECK(result.logs[1].torn_bytes == std::ssize(rest) + std::ssize(later));
}

TEST_CASE("The saved high watermark is that of the very partition", "[replicas]") {
  const shm::test::Scratch scratch;
  CHECK(saved_high_watermark(scratch.folder(), kCompared) == std::nullopt);
  make_folder(scratch.folder());
  replace_file(scratch.folder() + "/replication-offset-checkpoint", "0\n3\ntt 0 1\nt 1 2\nt 0 3\n");
  CHECK(saved_high_watermark(scratch.folder(), kCompared) == Offset{3});
  CHECK(saved_high_watermark(scratch.folder(), {"t", 2}) == std::nullopt);
}

}  // namespace
}  // namespace brokerlab::lab
