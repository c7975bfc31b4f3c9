// The audit's arithmetic: what each kind of history must be counted as.
#include "lab/explain/audit/tally.h"

#include <algorithm>

#include "lab/explain/audit/report.h"
#include "tests/unit/shm/support.h"

namespace brokerlab::lab {
namespace {

constexpr int kForeign = -1;  // In a log: a record that somebody else wrote.
constexpr int kHole = -2;     // In a log: an offset that compaction has emptied.

LedgerWrite acked_at(int offset) { return {.offset = Offset{offset}, .fate = Fate::kAcked}; }
const LedgerWrite kFailedWrite{.error = Error::kRequestTimedOut, .fate = Fate::kFailed};
const LedgerWrite kPendingWrite{};
const LedgerWrite kFiredAndForgotten = acked_at(-1);

Absence as_removed(const LedgerWrite& /*write*/, bool is_cleaned) {
  return is_cleaned ? Absence::kRemoved : Absence::kLost;
}

struct History {
  std::deque<LedgerWrite> writes;  // Of run 1, to partition 0.
  std::vector<int> log;            // The index of the write at each offset from `start` on.
  int start = 0;
  int high_watermark = 1000;
};

AuditFindings findings_of(const History& history) {
  const Ledger ledger{{1, LedgerRun{.writes = history.writes}}};
  Tally tally(ledger);
  Offset offset{history.start};
  for (const int index : history.log) {
    const auto id = index == kForeign ? std::nullopt : std::optional(RecordId{1, index});
    if (index != kHole) tally.add(0, offset, offset < Offset{history.high_watermark}, id);
    offset = offset + 1;
  }
  tally.close(0, Offset{history.start}, offset);
  return tally.findings(as_removed);
}

std::vector<RecordId> writes_numbered(std::initializer_list<int> indexes) {
  std::vector<RecordId> ids;
  for (const int index : indexes) ids.push_back({1, index});
  return ids;
}

TEST_CASE("Each history is counted as what it is", "[audit]") {
  struct Row {
    const char* story;
    History history;
    AuditCounts counts;
  };
  const Row row = GENERATE(values<Row>({
      {"all is well", {{acked_at(0), acked_at(1)}, {0, 1}}, {.sent = 2, .acked = 2, .readable = 2}},
      {"the log was cut short",
       {{acked_at(0), acked_at(1)}, {0}},
       {.sent = 2, .acked = 2, .lost = 1, .readable = 1}},
      {"another record took its offset",
       {{acked_at(0), acked_at(1)}, {0, kForeign, kForeign}},
       {.sent = 2, .acked = 2, .lost = 1, .readable = 3}},
      {"the high watermark has not reached it",
       {{acked_at(0), acked_at(1)}, {0, 1}, 0, 1},
       {.sent = 2, .acked = 2, .uncommitted = 1, .readable = 1}},
      {"retention removed the first, and the last is lost",
       {{acked_at(0), acked_at(1), acked_at(2)}, {1}, 1},
       {.sent = 3, .acked = 3, .lost = 1, .removed = 1, .readable = 1}},
      {"retention removed everything",
       {{acked_at(0), acked_at(1)}, {}, 2},
       {.sent = 2, .acked = 2, .removed = 2}},
      {"compaction removed one",
       {{acked_at(0), acked_at(1), acked_at(2)}, {0, kHole, 2}},
       {.sent = 3, .acked = 3, .removed = 1, .readable = 2}},
      {"a retry made two more copies",
       {{acked_at(2)}, {0, 0, 0}},
       {.sent = 1, .acked = 1, .duplicated = 2, .readable = 3}},
      {"the acknowledged copy went, but an earlier one stayed",
       {{acked_at(1)}, {0}},
       {.sent = 1, .acked = 1, .readable = 1}},
      {"a retry came in behind a later write",
       {{acked_at(2), acked_at(0), acked_at(1)}, {1, 2, 0}},
       {.sent = 3, .acked = 3, .reordered = 1, .readable = 3}},
      {"a late second copy is no reordering",
       {{acked_at(2), acked_at(1)}, {0, 1, 0}},
       {.sent = 2, .acked = 2, .duplicated = 1, .readable = 3}},
      {"of two failed writes, one is there",
       {{kFailedWrite, kFailedWrite}, {1}},
       {.sent = 2, .failed = 2, .unacked_present = 1, .readable = 1}},
      {"writes in flight are not judged, whether there or not",
       {{kPendingWrite, kPendingWrite}, {0}},
       {.sent = 2, .pending = 2, .readable = 1}},
      {"a record newer than our reading of the ledger",
       {{acked_at(0)}, {0, 1, 1}},
       {.sent = 1, .acked = 1, .readable = 3}},
      {"with acks=0, what is missing is lost",
       {{kFiredAndForgotten, kFiredAndForgotten}, {1}},
       {.sent = 2, .acked = 2, .lost = 1, .readable = 1}},
      {"unless retention may have removed it",
       {{kFiredAndForgotten, kFiredAndForgotten, kFiredAndForgotten}, {1}, 1},
       {.sent = 3, .acked = 3, .lost = 1, .removed = 1, .readable = 1}},
      {"or compaction",
       {{kFiredAndForgotten, kFiredAndForgotten, kFiredAndForgotten}, {0, kHole, 2}},
       {.sent = 3, .acked = 3, .removed = 1, .readable = 2}},
      {"but not if every deleted offset is known to have been another's",
       {{kFiredAndForgotten, acked_at(0)}, {}, 1},
       {.sent = 2, .acked = 2, .lost = 1, .removed = 1}},
      {"and of two that are missing, with one offset deleted, either may be the lost one",
       {{kFiredAndForgotten, kFiredAndForgotten}, {}, 1},
       {.sent = 2, .acked = 2, .unexplained = 2}},
  }));
  CAPTURE(row.story);
  CHECK(findings_of(row.history).counts == row.counts);
}

TEST_CASE("The findings name each record once", "[audit]") {
  const AuditFindings findings =
      findings_of({{acked_at(1), acked_at(0), acked_at(9), kFailedWrite}, {1, 0, 1, 3, 1}});
  CHECK(findings.lost == writes_numbered({2}));
  CHECK(findings.duplicated == writes_numbered({1}));
  CHECK(findings.reordered == writes_numbered({0}));
  CHECK(findings.unacked_present == writes_numbered({3}));
  CHECK(findings.failures == std::map<Error, std::int64_t>{{Error::kRequestTimedOut, 1}});
}

TEST_CASE("A record on a partition that was not read is unavailable, not lost", "[audit]") {
  const LedgerWrite elsewhere{.offset = Offset{0}, .partition = 1, .fate = Fate::kAcked};
  const Ledger ledger{{1, LedgerRun{.writes = {acked_at(0), elsewhere}}}};
  Tally tally(ledger);
  tally.close(0, Offset{0}, Offset{0});
  CHECK(tally.findings(as_removed).counts ==
        AuditCounts{.sent = 2, .acked = 2, .lost = 1, .unavailable = 1});
}

TEST_CASE("Two producers may interleave as they like", "[audit]") {
  const Ledger ledger{{1, LedgerRun{.writes = {acked_at(2)}}},
                      {2, LedgerRun{.writes = {acked_at(0), acked_at(1)}}}};
  Tally tally(ledger);
  tally.add(0, Offset{0}, true, RecordId{2, 0});
  tally.add(0, Offset{1}, true, RecordId{2, 1});
  tally.add(0, Offset{2}, true, RecordId{1, 0});
  tally.close(0, Offset{0}, Offset{3});
  CHECK(tally.findings(as_removed).counts == AuditCounts{.sent = 3, .acked = 3, .readable = 3});
}

TEST_CASE("A duplicate is renumbered only if every copy came in a new producer epoch", "[audit]") {
  const Ledger ledger{
      {1, LedgerRun{.writes = {acked_at(0), acked_at(1), acked_at(2), acked_at(3)}}}};
  const std::vector<std::vector<Numbering>> copies{
      {{7, 0}, {7, 0}}, {{7, 0}, {7, 1}}, {{7, 0}, {8, 0}}, {{7, 0}, {7, 1}, {7, 1}}};
  Tally tally(ledger);
  Offset offset{0};
  for (int index = 0; index < std::ssize(copies); ++index) {
    for (const Numbering& numbering : copies[index]) {
      tally.add(0, offset, true, RecordId{1, index}, numbering);
      offset = offset + 1;
    }
  }
  CHECK(tally.findings(as_removed).duplicated == writes_numbered({0, 1, 2, 3}));
  CHECK(tally.findings(as_removed).renumbered == writes_numbered({1, 2}));
}

// Plays a log that is appended to, cut and trimmed, noting of each write what really became of it.
struct Playback {
  void append(bool acknowledge) {
    const int offset = history.start + static_cast<int>(history.log.size());
    history.log.push_back(static_cast<int>(history.writes.size()));
    history.writes.push_back(acknowledge ? acked_at(offset) : kFailedWrite);
  }
  void truncate() {
    if (history.log.empty()) return;
    if (history.writes[history.log.back()].fate == Fate::kAcked) cut.push_back(history.log.back());
    history.log.pop_back();
  }
  void trim() {
    if (history.log.empty()) return;
    history.log.erase(history.log.begin());
    ++history.start;
  }
  History history;
  std::vector<int> cut;
};

TEST_CASE("Lost records are just those that were cut, and the counts add up", "[audit]") {
  shm::test::require_property(300, [] {
    Playback play;
    for (const int step : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 7))) {
      if (step < 4) play.append(step > 0);
      if (step == 4 || step == 5) play.truncate();
      if (step == 6) play.trim();
    }
    History& history = play.history;
    history.high_watermark =
        history.start + *rc::gen::inRange<int>(0, static_cast<int>(history.log.size()) + 1);
    std::vector<RecordId> expected;
    for (const int index : play.cut) {
      // Below the start, only the log's history can tell: log_history_test.cpp.
      if (raw(history.writes[index].offset) >= history.start) expected.push_back({1, index});
    }
    std::ranges::sort(expected);

    const AuditFindings findings = findings_of(history);
    const AuditCounts& counts = findings.counts;
    RC_ASSERT(findings.lost == expected);
    RC_ASSERT(counts.sent == counts.acked + counts.failed);
    RC_ASSERT(counts.duplicated + counts.reordered + counts.unavailable == 0);
    RC_ASSERT(counts.readable == history.high_watermark - history.start);
    RC_ASSERT(counts.acked - counts.lost - counts.removed + counts.unacked_present ==
              std::ssize(history.log));
  });
}

TEST_CASE("Records are named by their values, briefly", "[audit]") {
  const Ledger ledger{{1, LedgerRun{.header = {.first_number = 10}}},
                      {2, LedgerRun{.labels = {"a", "\x1b[2J"}}}};
  CHECK(name_records(ledger, writes_numbered({0, 1, 2, 5, 7, 8})) == "10-12, 15, 17-18");
  CHECK(name_records(ledger, writes_numbered({0, 2, 4, 6, 8, 10, 12, 14, 16, 18})) ==
        "10, 12, 14, 16, 18, ..., 26, 28");
  CHECK(name_records(ledger, {{1, 0}, {2, 0}, {2, 1}}) == "10, 'a', '\\x1b[2J'");
}

}  // namespace
}  // namespace brokerlab::lab
