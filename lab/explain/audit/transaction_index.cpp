#include "lab/explain/audit/transaction_index.h"

#include "lab/explain/audit/log_files.h"

namespace brokerlab::lab {

void TransactionIndex::add(Offset offset, const Marker& marker) {
  commits_[marker.producer_id][offset] = marker.commit;
}

Ending TransactionIndex::ending_of(const BatchHeader& batch) const {
  if (!batch.is_transactional()) return Ending::kNoTransaction;
  const auto markers = commits_.find(batch.producer_id);
  if (markers == commits_.end()) return Ending::kOpen;
  const auto next = markers->second.upper_bound(batch.base_offset);
  if (next == markers->second.end()) return Ending::kOpen;
  return next->second ? Ending::kCommitted : Ending::kAborted;
}

StoredTransactions::StoredTransactions(std::string log_dir, TopicPartition partition,
                                       Offset high_watermark)
    : log_dir_(std::move(log_dir)),
      partition_(std::move(partition)),
      high_watermark_(high_watermark) {}

Ending StoredTransactions::ending_of(const BatchHeader& batch) {
  if (!batch.is_transactional()) return Ending::kNoTransaction;
  if (!index_) {
    index_.emplace();
    LogCursor log(log_dir_, partition_, LogCursor::Markers::kVisit);
    for (; log.record() != nullptr && log.record()->offset < high_watermark_; log.advance()) {
      if (const auto marker = log.marker()) index_->add(log.record()->offset, *marker);
    }
  }
  return index_->ending_of(batch);
}

}  // namespace brokerlab::lab
