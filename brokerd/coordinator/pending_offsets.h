// The offsets that producers have committed for one group in transactions that are still open. They
// are in the log, but they count only once a commit marker has followed them.
#pragma once
#include "brokerd/coordinator/group_metadata.h"

namespace brokerlab {

class PendingOffsets {
 public:
  // It orders all commits of a group as the log does. Of two commits for one partition the later
  // record wins, and not the later marker, because compaction keeps the later record.
  using Serial = std::uint64_t;
  struct Pending {
    CommittedOffset committed;
    Serial serial = 0;
  };
  using OfProducer = std::map<TopicPartition, Pending>;

  void add(std::int64_t producer_id, const TopicPartition& id, Pending pending);
  // For a marker. Returns the offsets that count from now on.
  [[nodiscard]] OfProducer end_transaction(std::int64_t producer_id, bool commit);
  // For a commit that counts, or for a deletion. Returns how many it has dropped.
  std::size_t drop_earlier(const TopicPartition& id, Serial serial = UINT64_MAX);

  [[nodiscard]] bool contains(const TopicPartition& id) const;
  [[nodiscard]] bool empty() const { return by_producer_.empty(); }
  [[nodiscard]] std::set<TopicPartition> partitions() const;
  [[nodiscard]] Serial latest_serial() const { return latest_serial_; }

 private:
  std::map<std::int64_t, OfProducer> by_producer_;  // None of them is empty.
  Serial latest_serial_ = 0;
};

}  // namespace brokerlab
