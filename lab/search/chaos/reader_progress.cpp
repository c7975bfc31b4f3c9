#include "lab/search/chaos/reader_progress.h"

#include <algorithm>
#include <set>

namespace brokerlab::lab {

ReaderProgress follow_reader(const std::string& ledger_folder, Instant sent_before) {
  const Ledger ledger = read_ledger(ledger_folder);
  std::set<RecordId> read;
  std::map<std::int32_t, RecordId> furthest;
  for_each_entry(ledger_folder, [&](const RunHeader&, const LedgerEntry& entry) {
    if (entry.kind != LedgerEntry::Kind::kRead) return;
    read.insert(entry.id);
    furthest[entry.partition] = std::max(furthest[entry.partition], entry.id);
  });
  ReaderProgress progress;
  for (const auto& [number, run] : ledger) {
    RecordId id{number, 0};
    for (const LedgerWrite& write : run.writes) {
      if (write.fate == Fate::kAcked && write.sent_at < sent_before && !read.contains(id)) {
        progress.unread.push_back(id);
        progress.caught_up = progress.caught_up && furthest[write.partition] > id;
      }
      ++id.index;
    }
  }
  return progress;
}

}  // namespace brokerlab::lab
