// What became of each transaction in one log, as its markers tell. No coordinator is asked, so
// this holds for the records of any client.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "brokerd/log/markers.h"

namespace brokerlab::lab {

enum class Ending : std::uint8_t {
  kNoTransaction,
  kOpen,  // No marker has ended it, or that marker is not yet below the high watermark.
  kCommitted,
  kAborted,
};

class TransactionIndex {
 public:
  // Markers are added in the order of their offsets.
  void add(Offset offset, const Marker& marker);
  // A batch belongs to the transaction that its producer's next marker ends.
  [[nodiscard]] Ending ending_of(const BatchHeader& batch) const;

 private:
  std::map<std::int64_t, std::map<Offset, bool>> commits_;  // By producer id, then by offset.
};

// It reads the log only when it is first asked about a batch in a transaction.
class StoredTransactions {
 public:
  StoredTransactions(std::string log_dir, TopicPartition partition, Offset high_watermark);
  [[nodiscard]] Ending ending_of(const BatchHeader& batch);

 private:
  std::string log_dir_;
  TopicPartition partition_;
  Offset high_watermark_;
  std::optional<TransactionIndex> index_;
};

}  // namespace brokerlab::lab
