// Gaps in availability. Times are in milliseconds, it is now 9000, and a gap is at least 300 long.
#include "lab/explain/audit/gaps.h"

#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

Instant at_ms(int milliseconds) { return Instant(Milliseconds(milliseconds)); }
LedgerWrite answered(int sent, int settled, Fate fate = Fate::kAcked, std::int32_t partition = 0) {
  return {
      .sent_at = at_ms(sent), .settled_at = at_ms(settled), .partition = partition, .fate = fate};
}
LedgerWrite refused(int sent, int settled) { return answered(sent, settled, Fate::kFailed); }
LedgerWrite unanswered(int sent) { return {.sent_at = at_ms(sent)}; }
LedgerRun ended_run(std::deque<LedgerWrite> writes) { return {.writes = std::move(writes)}; }
LedgerRun open_run(std::deque<LedgerWrite> writes) {
  return {.open = true, .writes = std::move(writes)};
}

TEST_CASE("A gap is a time of trying without an acknowledgement", "[audit]") {
  struct Row {
    const char* story;
    std::vector<LedgerRun> runs;
    std::vector<Gap> gaps;
  };
  const Row row = GENERATE(values<Row>({
      {"a pause between writes is none", {ended_run({answered(0, 5), answered(5000, 5005)})}, {}},
      {"nor is latency", {ended_run({answered(0, 299)})}, {}},
      {"a failover stalls every write until one gets through",
       {ended_run({answered(0, 5), answered(10, 700), answered(20, 701), answered(710, 715)})},
       {{0, at_ms(10), at_ms(700)}}},
      {"it begins at the last acknowledgement, if a write was waiting then",
       {ended_run({answered(0, 50), answered(10, 700)})},
       {{0, at_ms(50), at_ms(700)}}},
      {"quick failures of one producer make one gap",
       {ended_run({refused(0, 1), refused(1000, 1001), answered(2000, 2001)})},
       {{0, at_ms(0), at_ms(2001), 2}}},
      {"between two commands nobody was trying",
       {ended_run({refused(0, 400)}), ended_run({answered(5000, 5001)})},
       {{0, at_ms(0), at_ms(400), 1}}},
      {"one quick refusal is none, and is not counted to the next",
       {ended_run({refused(0, 1)}), ended_run({answered(1000, 2000)})},
       {{0, at_ms(1000), at_ms(2000)}}},
      {"two producers that overlap feel one gap",
       {ended_run({refused(0, 600)}), ended_run({answered(500, 1000)})},
       {{0, at_ms(0), at_ms(1000), 1}}},
      {"another producer's success interrupts it",
       {ended_run({answered(0, 1000)}), ended_run({answered(400, 410)})},
       {{0, at_ms(0), at_ms(410)}, {0, at_ms(410), at_ms(1000)}}},
      {"success on another partition does not",
       {ended_run({answered(0, 1000), answered(400, 410, Fate::kAcked, 1)})},
       {{0, at_ms(0), at_ms(1000)}}},
      {"a write that still waits keeps it open",
       {open_run({refused(1000, 4000), unanswered(2000)})},
       {{0, at_ms(1000), at_ms(9000), 1, true}}},
      {"as does a running producer whose last write failed",
       {open_run({refused(8000, 8001)})},
       {{0, at_ms(8000), at_ms(9000), 1, true}}},
      {"a write that has only just left opens none", {open_run({unanswered(8990)})}, {}},
  }));
  CAPTURE(row.story);
  Ledger ledger;
  for (const LedgerRun& run : row.runs) ledger.emplace(ledger.size() + 1, run);
  CHECK(find_gaps(ledger, at_ms(9000), Milliseconds(300)) == row.gaps);
}

}  // namespace
}  // namespace brokerlab::lab
