#include "lab/explain/audit/transaction_tally.h"

#include <algorithm>

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLatestMarkersMax = 40;  // The page draws fewer cells of a log than this.

}  // namespace

void TransactionTally::begin(Offset high_watermark, Offset last_stable_offset) {
  high_watermark_ = high_watermark;
  last_stable_offset_ = std::min(last_stable_offset, high_watermark);
}

void TransactionTally::add(Offset offset, Ending ending, std::optional<RecordId> id) {
  if (ending == Ending::kOpen) {
    ++seen_.open;
    last_stable_offset_ = std::min(last_stable_offset_, offset);
  } else if (ending == Ending::kAborted) {
    ++seen_.aborted;
  } else if (offset < last_stable_offset_) {
    ++seen_.read_committed;
  } else if (offset < high_watermark_) {
    ++seen_.held_back;
  }
  if (ending == Ending::kNoTransaction) return;
  if (ending == Ending::kCommitted) ++seen_.committed;
  if (!id) {
    seen_.has_outside_transactions = true;
    return;
  }
  const auto run = ledger_.find(id->run);
  if (run == ledger_.end() || id->index >= std::ssize(run->second.writes)) return;
  std::vector<Ending>& endings = endings_[id->run];
  endings.resize(run->second.writes.size());
  if (endings[id->index] != Ending::kCommitted) endings[id->index] = ending;
}

void TransactionTally::add(const SeenMarker& marker) {
  std::deque<SeenMarker>& latest = markers_[marker.partition];
  latest.push_back(marker);
  if (latest.size() > kLatestMarkersMax) latest.pop_front();
}

// A transaction that is committed in one partition and open in another is not torn: its
// coordinator writes the markers one by one.
TransactionFindings TransactionTally::findings(const std::vector<RecordId>& lost) const {
  std::map<std::string, TornTransaction> by_name;
  for (const auto& [number, run] : ledger_) {
    const auto endings = endings_.find(number);
    for (RecordId id{number, 0}; id.index < std::ssize(run.writes); ++id.index) {
      const std::string* const name = run.transaction_of(id.index);
      if (name == nullptr) break;
      TornTransaction& transaction = by_name[*name];
      transaction.transactional_id = run.header.transactional_id;
      const Ending ending =
          endings != endings_.end() ? endings->second[id.index] : Ending::kNoTransaction;
      if (ending == Ending::kCommitted) transaction.committed.push_back(id);
      if (ending == Ending::kAborted || std::ranges::binary_search(lost, id))
        transaction.missing.push_back(id);
    }
  }
  TransactionFindings findings = seen_;
  for (auto& [name, transaction] : by_name) {
    if (!transaction.committed.empty() && !transaction.missing.empty())
      findings.torn.push_back(std::move(transaction));
  }
  std::ranges::sort(findings.torn, {}, [](const auto& torn) { return torn.committed.front(); });
  for (const auto& [partition, latest] : markers_)
    findings.latest_markers.insert(findings.latest_markers.end(), latest.begin(), latest.end());
  return findings;
}

}  // namespace brokerlab::lab
