// Telling a lost record from a removed one, after its offset has been deleted.
#include "lab/explain/audit/log_history.h"

#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

using enum TapNote::Kind;

Instant at_second(int second) { return Instant{std::chrono::seconds(second)}; }

TapNote note_of(TapNote::Kind kind, int broker, int epoch, int from, int to, int second = 0) {
  return {.epoch = LeaderEpoch{epoch},
          .from = Offset{from},
          .to = Offset{to},
          .began = at_second(second),
          .last = at_second(second + 1),
          .broker = BrokerId{broker},
          .kind = kind};
}

// Broker 2 leads, and has deleted all of its log, which ends at offset 100.
LogHistory history_with(const std::vector<TapNote>& notes) {
  LogHistory history;
  history.close(BrokerId{2}, Offset{100});
  for (const TapNote& note : notes) history.add_note(note);
  return history;
}

TEST_CASE("A deleted offset tells by its epoch whose record it held", "[audit]") {
  // Broker 1 acknowledged it at offset 50, in the first second.
  const LedgerWrite write{
      .sent_at = at_second(0), .settled_at = at_second(1), .offset = Offset{50}, .broker = 1};
  const TapNote written = note_of(kWritten, 1, 0, 0, 60);
  const struct {
    const char* story;
    std::vector<TapNote> notes;
    Absence absence;
  } rows[] = {
      {"the leader had it", {written, note_of(kDeleted, 2, 0, 0, 60)}, Absence::kRemoved},
      {"the leader had another there", {written, note_of(kDeleted, 2, 1, 40, 100)}, Absence::kLost},
      {"the old leader deleted its stale copy",
       {written, note_of(kDeleted, 1, 0, 0, 60), note_of(kDeleted, 3, 1, 40, 100)},
       Absence::kLost},
      {"an unclean election brought it back",
       {written, note_of(kDeleted, 3, 1, 40, 100), note_of(kDeleted, 2, 0, 0, 60)},
       Absence::kRemoved},
      {"after a power cut the offset was used again in the same epoch",
       {written, note_of(kWritten, 1, 0, 40, 100, 5), note_of(kDeleted, 2, 0, 0, 100)},
       Absence::kLost},
      {"after a restart the same epoch went on behind it",
       {written, note_of(kWritten, 1, 0, 60, 100, 5), note_of(kDeleted, 2, 0, 0, 100)},
       Absence::kRemoved},
      {"another broker appended it, and broker 1 acknowledged the retry",
       {note_of(kWritten, 3, 4, 0, 60), note_of(kWritten, 1, 0, 0, 60, -9),
        note_of(kDeleted, 2, 4, 0, 60)},
       Absence::kRemoved},
      {"its leader had deleted it before an unclean election",
       {written, note_of(kDeletedByLeader, 1, 0, 0, 60, 2), note_of(kDeleted, 2, 1, 0, 100, 9)},
       Absence::kRemoved},
      {"what its leader deleted had taken its place after a power cut",
       {written, note_of(kWritten, 1, 0, 40, 100, 5), note_of(kDeletedByLeader, 1, 0, 0, 100, 7),
        note_of(kDeleted, 1, 0, 0, 100, 7)},
       Absence::kLost},
      {"nobody noted the deletion", {written}, Absence::kUnexplained},
      {"nobody noted the write", {note_of(kDeleted, 2, 0, 0, 60)}, Absence::kUnexplained},
  };
  for (const auto& row : rows) {
    CAPTURE(row.story);
    CHECK(history_with(row.notes).explain(write, true) == row.absence);
  }
}

TEST_CASE("An outside client's records are kept if the last of them is", "[audit]") {
  LogHistory history = history_with({note_of(kDeleted, 2, 0, 0, 20)});
  history.add_batch(LeaderEpoch{0}, Offset{20}, Offset{40});
  history.add_batch(LeaderEpoch{1}, Offset{40}, Offset{100});
  CHECK(history.kept(note_of(kAcknowledgedOutside, 1, 0, 0, 10)));
  CHECK(history.kept(note_of(kAcknowledgedOutside, 1, 0, 0, 40)));
  CHECK_FALSE(history.kept(note_of(kAcknowledgedOutside, 1, 0, 0, 41)));
  CHECK(history.kept(note_of(kAcknowledgedOutside, 2, 1, 40, 100)));
  CHECK_FALSE(history.kept(note_of(kAcknowledgedOutside, 2, 1, 40, 101)));
}

}  // namespace
}  // namespace brokerlab::lab
