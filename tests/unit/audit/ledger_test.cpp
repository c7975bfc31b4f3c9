// The ledger's files: their bytes, and what is left of them after a kill, a crash or damage.
#include "lab/cluster/ledger.h"

#include "tests/unit/shm/support.h"

namespace brokerlab::lab {
namespace {

using shm::test::refusal_of;
using shm::test::Scratch;
using Kind = LedgerEntry::Kind;
using namespace std::string_literals;

Instant at_us(std::int64_t microseconds) {
  return Instant(std::chrono::microseconds(microseconds));
}

std::vector<LedgerEntry> decode_all(std::string_view bytes) {
  RunDecoder decoder(1, bytes);
  std::vector<LedgerEntry> entries;
  while (const auto entry = decoder.next()) entries.push_back(*entry);
  return entries;
}

// The example of docs/topics-and-data.md.
const std::string kExampleRun =
    "BLLG\x02\x00\x01\x00\x00\x00\x00"
    "\x01\xd0\x0f\x04\x04hi"
    "\x02\xa0\x06\x02\x06\x0e"s;

TEST_CASE("Format 1 stays readable and is written as documented", "[ledger]") {
  const Scratch scratch;
  {
    LedgerWriter writer(scratch.folder(), {});
    CHECK(to_string(writer.sent(at_us(1000), 2, "hi")) == "1:0");
    writer.acked(at_us(1400), 0, BrokerId{3}, Offset{7});
    writer.flush();
  }
  CHECK(read_file(scratch.folder() + "/1.ledger") == kExampleRun);
  const LedgerRun run = read_ledger(scratch.folder()).at(1);
  REQUIRE(run.writes.size() == 1);
  const LedgerWrite& write = run.writes[0];
  CHECK(std::tuple(write.sent_at, write.settled_at, write.partition, write.offset, write.broker) ==
        std::tuple(at_us(1000), at_us(1400), 2, Offset{7}, 3));
  CHECK(run.value(0) == "hi");
}

LedgerEntry arbitrary_entry(const LedgerPosition& position) {
  const auto number = [](std::int64_t limit) { return *rc::gen::inRange<std::int64_t>(0, limit); };
  LedgerEntry entry{.kind = position.sent == 0 ? Kind::kSent : static_cast<Kind>(1 + number(4)),
                    .time = at_us(number(std::int64_t{1} << 45)),
                    .id = {1, position.sent}};
  if (entry.kind != Kind::kSent) entry.id.index = number(position.sent);
  if (entry.kind == Kind::kSent || entry.kind == Kind::kRead) {
    entry.partition = static_cast<std::int32_t>(number(10'000));
  }
  if (entry.kind == Kind::kAcked || entry.kind == Kind::kRead) {
    entry.offset = Offset{number(std::int64_t{1} << 50) - 1};
  }
  if (entry.kind == Kind::kAcked) entry.broker = static_cast<BrokerId>(number(255));
  if (entry.kind == Kind::kFailed) entry.error = static_cast<Error>(number(100) - 1);
  if (entry.kind == Kind::kSent && position.header.first_number == 0) entry.label = "value";
  return entry;
}

TEST_CASE("A run that is cut at any byte gives back just its whole entries", "[ledger]") {
  shm::test::require_property(200, [] {
    LedgerPosition position{.header = {.first_number = *rc::gen::element(0, 5), .group = "g"}};
    std::string bytes = encode_run_header(position.header);
    std::vector<LedgerEntry> entries;
    std::vector<std::size_t> ends;
    for (int count = *rc::gen::inRange(0, 30); count > 0; --count) {
      entries.push_back(arbitrary_entry(position));
      append_entry(bytes, position, entries.back());
      ends.push_back(bytes.size());
    }
    RC_ASSERT(RunDecoder(1, bytes).header() == position.header);
    for (std::size_t size = bytes.size() + 1; size-- > 0;) {
      if (!ends.empty() && ends.back() > size) {
        ends.pop_back();
        entries.pop_back();
      }
      RC_ASSERT(decode_all(std::string_view(bytes).substr(0, size)) == entries);
    }
  });
}

TEST_CASE("Zeros where a crash of the host took the tail end the run", "[ledger]") {
  const std::size_t kept = GENERATE(range<std::size_t>(0, kExampleRun.size() + 1));
  CAPTURE(kept);
  const std::string bytes = kExampleRun.substr(0, kept) + std::string(64, '\0');
  // An entry that runs into the zeros cannot be trusted, so none is made up from them.
  for (const LedgerEntry& entry : decode_all(bytes)) {
    CHECK(std::ranges::count(decode_all(kExampleRun), entry) == 1);
  }
  CHECK(decode_all(kExampleRun + std::string(64, '\0')).size() == 2);
}

TEST_CASE("A file that cannot be read is named, with the cause", "[ledger]") {
  const auto [bytes, cause] = GENERATE(table<std::string, std::string>({
      {"hello", "it is not a ledger"},
      {"BLLG\x06", "it has format 3, and this ctl reads formats up to 2"},
      {kExampleRun + "\x09\x02", "it is damaged"},
      {kExampleRun + "\x02\x02\x08\x02\x02", "it is damaged"},  // Acknowledges what was never sent.
      {kExampleRun + "\x01" + std::string(20, '\xff'), "it is damaged"},
  }));
  const Scratch scratch;
  make_folder(scratch.folder());
  replace_file(scratch.folder() + "/1.ledger", bytes);
  CHECK_THAT(
      refusal_of([&] { (void)read_ledger(scratch.folder()); }),
      Catch::Matchers::StartsWith("Cannot read " + scratch.folder() + "/1.ledger: " + cause));
}

TEST_CASE("An unanswered write is pending while its writer lives, and then failed", "[ledger]") {
  const Scratch scratch;
  std::optional<LedgerWriter> first(std::in_place, scratch.folder(), RunHeader{.first_number = 1});
  LedgerWriter second(scratch.folder(), {.first_number = 8});
  CHECK(first->sent(at_us(1), 0, "1") == RecordId{1, 0});
  CHECK(second.sent(at_us(2), 0, "8") == RecordId{2, 0});
  first->flush();
  second.flush();
  CHECK(read_ledger(scratch.folder()).at(1).writes[0].fate == Fate::kPending);
  first.reset();
  CHECK(read_ledger(scratch.folder()).at(1).writes[0].fate == Fate::kFailed);
  CHECK(read_ledger(scratch.folder()).at(2).writes[0].fate == Fate::kPending);
  CHECK(next_value_number(scratch.folder()) == 9);
}

TEST_CASE("A record of a steady load takes 17 bytes", "[ledger]") {
  const Scratch scratch;
  LedgerWriter writer(scratch.folder(), {.first_number = 1});
  constexpr std::int64_t kRecords = 10'000;
  for (std::int64_t index = 0; index < kRecords; ++index) {
    const auto partition = static_cast<std::int32_t>(index % 3);
    const RecordId id = writer.sent(at_us(index * 10'000), partition, "");
    writer.acked(at_us(index * 10'000 + 1500), index, BrokerId{partition + 1}, Offset{index / 3});
    writer.read(at_us(index * 10'000 + 2000), partition, Offset{index / 3}, id);
  }
  writer.flush();
  CHECK(read_file(scratch.folder() + "/1.ledger")->size() / kRecords == 17);
}

TEST_CASE("Only RUN:INDEX is a record's id", "[ledger]") {
  CHECK(parse_record_id("12:0") == RecordId{12, 0});
  for (const char* text : {"", "12", "0:1", "1:-1", "1:2:3", "a:b", "1:99999999999999999999"}) {
    CHECK(parse_record_id(text) == std::nullopt);
  }
}

}  // namespace
}  // namespace brokerlab::lab
