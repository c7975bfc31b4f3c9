// The index of the journals' files: what it finds, and when it says that events are missing.
#include <fstream>

#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/group.h"
#include "lab/backends/process/journal_index.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

using Ids = std::vector<std::uint64_t>;

constexpr Instant at_second(std::uint64_t second) { return Instant{std::chrono::seconds(second)}; }

// The event with the id N happens at second N, and the present is second 1000.
struct JournalFolder {
  void append(const std::string& file, const std::string& text) const {
    std::ofstream(folder.path + "/" + file, std::ios::app) << text;
  }
  void add(const std::string& file, std::uint64_t id, Event event = {event::Warning{}}) const {
    const std::string actor = file.substr(0, file.find('.'));
    append(file, to_json_line({EventId{id}, at_second(id), actor, std::move(event)}) + "\n");
  }
  [[nodiscard]] std::unique_ptr<JournalIndex> index() const {
    return index_journal_files(folder.path, at_second(1000));
  }
  [[nodiscard]] Ids found(const EventQuery& query,
                          JournalIndex::From from = JournalIndex::From::kOldest) const {
    Ids seen;
    static_cast<void>(index()->search(query, from, [&](const JournalEntry& entry) {
      seen.push_back(raw(entry.id));
      return false;
    }));
    return seen;
  }

  ScratchFolder folder;
};

}  // namespace

TEST_CASE_METHOD(JournalFolder, "A search of the journals applies each condition", "[journals]") {
  const TopicPartition home{"__consumer_offsets", 3};
  add("ctl.jsonl", 1, {.what = event::Kill{}, .broker = BrokerId{2}});
  add("broker-1.jsonl.1", 2, {.what = event::Warning{}, .partition = TopicPartition{"t", 0}});
  add("broker-1.jsonl", 5, {.what = event::GroupCreated{{"a \"g\""}}, .partition = home});
  add("broker-1.jsonl", 4, {.what = event::Warning{}, .partition = TopicPartition{"t", 1}});
  add("broker-2.jsonl", 3, {.what = event::Warning{}, .text = std::string(300'000, 'x')});

  CHECK(found({}) == Ids{1, 2, 3, 4, 5});
  CHECK(found({}, JournalIndex::From::kNewest) == Ids{5, 4, 3, 2, 1});
  CHECK(found({kinds_of<event::Kill, event::GroupCreated>()}) == Ids{1, 5});
  CHECK(found({.partition = TopicPartition{"t", 1}}) == Ids{4});
  CHECK(found({.subject = BrokerId{2}}) == Ids{1, 3});
  CHECK(found({.group = "a \"g\""}) == Ids{5});
  CHECK(found({.after = EventId{1}, .before = EventId{4}}) == Ids{2, 3});
  CHECK(found({.after = EventId{4}, .before = EventId{2}}).empty());
  CHECK(index()->groups() == GroupHomes{{"a \"g\"", {home}}});
}

TEST_CASE_METHOD(JournalFolder, "An index keeps to the journals as they were", "[journals]") {
  add("ctl.jsonl", 1);
  const auto before = index();
  add("ctl.jsonl", 2);
  remove_tree(folder.path + "/ctl.jsonl");
  const JournalEntry* const newest = before->search({}, JournalIndex::From::kNewest, {});
  REQUIRE(newest != nullptr);
  CHECK(newest->id == EventId{1});
  CHECK(before->search({}, JournalIndex::From::kOldest, {}) == newest);
}

TEST_CASE_METHOD(JournalFolder, "Events are called missing only if they are", "[journals]") {
  add("ctl.jsonl", 1);
  std::optional<Instant> since;
  SECTION("an id was never used") { add("broker-1.jsonl", 7); }
  SECTION("a line is still being written") { append("ctl.jsonl", R"({"version":1,"id":"e2)"); }
  SECTION("a journal was rotated once") {
    add("broker-1.jsonl.1", 2);
    add("broker-1.jsonl", 7);
  }
  SECTION("a journal was rotated twice") {
    add("broker-1.jsonl.1", 5);
    add("broker-1.jsonl", 9);
    since = at_second(5);
  }
  SECTION("the journal that had a cause was deleted") {
    add("broker-1.jsonl", 3, {.what = event::Warning{}, .cause = EventId{2}});
    add("broker-1.jsonl", 8);
    add("broker-1.jsonl", 9);
    since = at_second(8);
  }
  SECTION("the journal of a broker was deleted") {
    add("ctl.jsonl", 2, {.what = event::Start{}, .broker = BrokerId{2}});
    add("broker-1.jsonl", 4, {.what = event::Warning{}, .cause = EventId{3}});
    since = at_second(1000);
  }
  SECTION("a line is damaged") {
    append("ctl.jsonl", GENERATE(std::string("{\"vers"), std::string(3 << 20, '\0')) + "\n");
    add("ctl.jsonl", 3);
    add("ctl.jsonl", 4);
    CHECK(found({}) == Ids{1, 3, 4});
    since = at_second(3);
  }
  SECTION("all journals were deleted") {
    remove_tree(folder.path + "/ctl.jsonl");
    since = at_second(1000);
  }
  CHECK(index()->complete_since() == since);
}

}  // namespace brokerlab::lab
